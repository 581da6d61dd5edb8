// All tests that need the browser, which starts once. The last takes WebGL2 away.

import "./gallery.mjs";
import "./page_camera.mjs";
import "./page_instances.mjs";
import "./page_jobs.mjs";
import "./page_layout.mjs";
import "./page_opening.mjs";
import "./page_orders.mjs";
import "./page_playstation.mjs";
import "./page_surfaces.mjs";
import "./page.mjs";
