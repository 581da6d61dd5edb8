// All tests that need the browser, which starts once. The page's last test takes WebGL2 away.

import "./gallery.mjs";
import "./page.mjs";
