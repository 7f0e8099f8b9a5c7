// What `lookup` finds in an upgrade to the same version: the objects that the install left.
import { fieldsAt, type Manifest, textAt } from '../../base/manifest';
import { isSecret, mapStrings, textOfBase64, toBase64 } from './fields';
import { redirectCalls } from './functions';
import { eventsOf, HOOK } from './hooks';
import type { Release, Render } from './template';

const NAME = 'slipway.lookup';

export function askInstall(template: string): string {
  // Backquotes, since the template may stand in a quoted string of values.yaml.
  return redirectCalls(template, 'lookup', `include \`${NAME}\` | fromJson`);
}

export class Lookups {
  /** The template that answers the calls of `askInstall`. */
  readonly helper: string;
  /** The helper goes to disk, so it has marks for the values of Secrets. Here are those values, in base64. */
  private readonly hidden = new Map<string, string>();

  /** Only the kinds that `templates` name are there, since Helm limits the size of a file. */
  constructor(installed: Render, release: Release, templates: string) {
    const found: Record<string, Manifest> = {};
    const lists: Record<string, { items: Manifest[] }> = {};
    for (const { manifest } of installed) {
      if (!templates.includes(manifest.kind) || !outlastsInstall(manifest)) continue;
      const live = this.asLive(manifest, release);
      for (const namespace of [live.metadata.namespace, '']) {
        const key = `${live.apiVersion}/${live.kind}/${namespace}/`;
        found[key + live.metadata.name] = live;
        (lists[key] ??= { items: [] }).items.push(live);
      }
    }
    const answers = JSON.stringify(JSON.stringify({ ...found, ...lists }));
    this.helper = `{{ define "${NAME}" }}{{ get (fromJson ${answers}) (join "/" .) | default dict | toJson }}{{ end }}`;
  }

  /** Puts the values of Secrets where the chart copied their marks to. */
  restore(render: Render): Render {
    const marks = [...this.hidden];
    const fill = (text: string): string =>
      marks.reduce(
        (result, [mark, value]) =>
          result.replaceAll(toBase64(mark), value).replaceAll(mark, () => Buffer.from(value, 'base64').toString()),
        text,
      );
    return mapStrings(render, (given) => {
      const text = fill(given);
      const inner = textOfBase64(text);
      return inner === undefined ? text : toBase64(fill(inner));
    });
  }

  /** With the maps that a chart can count on in a cluster. */
  private asLive({ stringData, ...manifest }: Manifest, { name, namespace }: Release): Manifest {
    const { metadata } = manifest;
    const owner = { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace };
    const live: Manifest = {
      status: {},
      ...manifest,
      metadata: {
        ...metadata,
        namespace: metadata.namespace || namespace,
        labels: { ...metadata.labels, 'app.kubernetes.io/managed-by': 'Helm' },
        annotations: { ...metadata.annotations, ...owner },
      },
    };
    if (!isSecret(live)) return live;
    const plain = Object.entries(fieldsAt(stringData) ?? {}).map(([key, text]) => [key, toBase64(String(text))]);
    const data = Object.entries({ ...fieldsAt(live, 'data'), ...Object.fromEntries(plain) }).map(([key, value]) => {
      const mark = `slipway-found-${this.hidden.size}-value`;
      this.hidden.set(mark, typeof value === 'string' ? value : '');
      return [key, value ? toBase64(mark) : ''];
    });
    return { ...live, data: Object.fromEntries(data) };
  }
}

function outlastsInstall(manifest: Manifest): boolean {
  const events = eventsOf(manifest);
  const policy = textAt(manifest, 'metadata', 'annotations', `${HOOK}-delete-policy`) ?? '';
  return events.length === 0 || (events.some((event) => event.endsWith('-install')) && !/hook-succeeded/i.test(policy));
}
