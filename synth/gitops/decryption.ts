import type { ClusterModel } from '../model';

/** The Secret, in Flux's namespace, that holds the age key. */
export const FLUX_KEY_SECRET = 'sops-age';

/** Whether Flux must be told to decrypt a folder with these objects. */
export function needsDecryption(items: ClusterModel['items']): boolean {
  return items.some(({ manifest }) => manifest.sops !== undefined);
}
