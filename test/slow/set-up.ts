// Runs once before the slow tests, after test/support/set-up.ts.
import { hasChromium, reportMissing, toolPath, TOOLS } from '../support/tools.ts';

export default function setUp(): void {
  if (!hasChromium)
    reportMissing('Chromium', 'Install it with `apt-get install chromium`, or name a browser in CHROMIUM.');
  const missing = TOOLS.filter((name) => !toolPath(name));
  if (missing.length > 0) reportMissing(missing.join(', '), '.ci/run installs them.');
}
