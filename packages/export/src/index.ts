export { exportStream } from './export.ts';
export { exportFolder } from './files.ts';
export { parseExportOptions, type ExportInput } from './options.ts';
