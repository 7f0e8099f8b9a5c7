export type { ImageOptions, ImagePath, MirrorExemptions } from '../../synth/images/settings';
