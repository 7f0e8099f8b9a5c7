// How layers of values merge.
import { type Fields, isFields } from '../../synth/manifest';
import { SlipwayError } from '../../synth/problems';
import { decodeText, parseYaml } from '../../synth/yaml/read';
import type { Layer, PackagedChart } from './model';
import { applySet } from './set';

/** Maps merge deeply; lists and scalars are replaced. A null stays, so that Helm can remove the chart's default. */
export function mergeValues(lower: Fields, upper: Fields): Fields {
  const merged = new Map(Object.entries(lower));
  for (const [key, value] of Object.entries(upper)) {
    const below = merged.get(key);
    if (value !== undefined) merged.set(key, isFields(value) && isFields(below) ? mergeValues(below, value) : value);
  }
  return Object.fromEntries(merged);
}

export function mergeLayers(layers: readonly Layer[]): Fields {
  return layers.reduce<Fields>(
    (merged, { name, values, asText }) =>
      isFields(values)
        ? mergeValues(merged, values)
        : values.reduce((all, text) => applySet(all, text, name, asText), merged),
    {},
  );
}

/** What the templates see: Helm lets a null remove one of the chart's defaults. */
export function overDefaults(defaults: Fields, values: Fields): Fields {
  const merged = new Map(Object.entries(defaults));
  for (const [key, value] of Object.entries(values)) {
    const below = merged.get(key);
    if (value === null && merged.has(key)) merged.delete(key);
    else merged.set(key, isFields(value) && isFields(below) ? overDefaults(below, value) : value);
  }
  return Object.fromEntries(merged);
}

/** A file of values. As in Helm, it may be empty, and later documents merge over earlier ones. */
export function parseValues(text: string, label: string): Fields {
  return parseYaml(text, label).reduce<Fields>((merged, { value, line }) => {
    if (isFields(value)) return mergeValues(merged, value);
    throw new SlipwayError('its values are not a map', 'write them as key: value', `${label}:${line}`);
  }, {});
}

export function defaultsOf({ files, label }: PackagedChart): Fields {
  const [bytes, source] = [files.get('values.yaml'), `${label}/values.yaml`];
  return bytes ? parseValues(decodeText(bytes, source), source) : {};
}
