import { parseImage } from '../../synth/images/reference';
import * as is from '../../synth/props';

/** The musl build is linked statically, so its one file also runs in another image. */
export const SHELL_IMAGE = 'busybox:1.37.0-musl';

export const IMAGE = is.textThat("an image such as 'example.com/team/app:1.0'", (image) => Boolean(parseImage(image)));
