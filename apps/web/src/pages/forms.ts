import type { App, Context } from '../context.ts';
import { CRAWL_ACTIONS } from './crawl/actions.ts';
import { addActions } from './crawl/add-action.ts';
import { addDeleteRoute } from './crawl/delete-route.ts';
import { HOST_ACTIONS } from './crawl/host-actions.ts';
import { addSettingsRoutes } from './settings/routes.ts';
import { addStartRoute } from './start-route.ts';

/** Each form posts, and is answered with a redirect. */
export function addForms(app: App, context: Context): void {
  addStartRoute(app, context);
  addSettingsRoutes(app, context);
  addActions(app, context, { ...CRAWL_ACTIONS, ...HOST_ACTIONS });
  addDeleteRoute(app, context);
}
