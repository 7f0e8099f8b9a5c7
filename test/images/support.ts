import { object } from '../support/objects';

export const MIRROR = 'mirror.example.com/all';
export const digest = (pair: string) => `sha256:${pair.repeat(32)}`;

export function podSpec(image: string, container: any = {}) {
  return { containers: [{ name: 'main', image, ...container }] };
}

export function pod(scope: any, name: string, image: string, container: any = {}) {
  return object(scope, 'v1', 'Pod', name, { spec: podSpec(image, container) });
}

/** Each container's image, by the name of its object. */
export function imagesByName(objects: any[]) {
  return Object.fromEntries(
    objects.flatMap(({ metadata, spec }) => {
      const [container] = (spec?.template?.spec ?? spec)?.containers ?? [];
      return container ? [[metadata.name, container.image]] : [];
    }),
  );
}
