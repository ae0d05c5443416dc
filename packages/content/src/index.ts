export { mainContent } from './main-content.ts';
