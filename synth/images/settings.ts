import * as is from '../props';

/** Props of the Cluster. */
export interface ImageSettings {
  readonly imageMirror?: string;
}

export const IMAGE_SETTINGS: is.Shape<ImageSettings> = { imageMirror: is.text };
