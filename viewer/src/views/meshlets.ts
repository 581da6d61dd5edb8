import { distinctColor, plainColor } from "../painted/colors.ts";
import { noId } from "../worker/answers.ts";
import type { View } from "./view.ts";

/** Each meshlet in its own colour, beside the plain mesh. */
export const meshletsView: View = {
  async prepare({ sides: [before, after], cacheModel }) {
    const plain = await before.painted(cacheModel);
    return () => {
      const meshlets = after?.meshlets();
      plain.paint(() => () => plainColor);
      meshlets?.paint(
        ({ groups }) =>
          (triangle) =>
            groups[triangle] === noId ? plainColor : distinctColor(groups[triangle]),
      );
      return { panes: [plain, meshlets] };
    };
  },
};
