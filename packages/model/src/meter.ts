/** What the roles report for metrics. No argument may grow with the number of hosts. */
export interface Meter {
  fetched(seconds: number, bytes: number): void;
  settled(state: string, code: string): void;
  /** `code` is empty unless the rendering failed. */
  rendered(seconds: number, code: string): void;
  parsed(pages: number, seconds: number): void;
  leasesExpired(count: number): void;
}

const ignore = (): void => {};

export const noMeter: Meter = {
  fetched: ignore,
  settled: ignore,
  rendered: ignore,
  parsed: ignore,
  leasesExpired: ignore,
};
