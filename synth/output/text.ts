import { toYaml } from '../../base/yaml/write';
import type { Item } from '../model';
import { tidyAnnotations } from './limits';

/** The object as it is written. Call it only once the transform steps are over. */
export function textOf(item: Item): string {
  return (item.text ??= toYaml(tidyAnnotations(item.manifest)));
}
