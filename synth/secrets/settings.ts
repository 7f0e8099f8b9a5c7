import type { ClusterModel } from '../model';
import * as is from '../props';

/** Props of the Cluster. */
export interface SecretSettings {
  readonly secrets?: { readonly backend: 'sops' | 'sealed' | 'external' | 'plain' };
}

export const SECRET_SETTINGS: is.Shape<SecretSettings> = { secrets: is.fields };

/** For the Platform's `recipients`. */
export const RECIPIENTS = is.listOf(is.text);

/** The APIs that the back end implies. */
export function secretApis(_settings: SecretSettings): string[] {
  return [];
}

/** The Secret, in Flux's namespace, that holds the age key. */
export const FLUX_KEY_SECRET = 'sops-age';

/** Whether Flux must be told to decrypt a folder with these objects. */
export function needsDecryption(items: ClusterModel['items']): boolean {
  return items.some(({ manifest }) => manifest.sops !== undefined);
}
