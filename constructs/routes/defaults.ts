import * as is from '../../synth/props';

export const INGRESS_CONTROLLERS = [
  'traefik',
  'ingress-nginx',
  'f5-nginx',
  'openshift',
  'alb',
  'gce',
  'gateway',
] as const;
export type IngressController = (typeof INGRESS_CONTROLLERS)[number];

/** Props of the Cluster, of a Unit and of each construct. The nearest one wins. */
export interface RouteDefaults {
  /** @default - the flavor's */
  readonly ingress?: IngressController;
}

export const ROUTE_DEFAULTS: is.Shape<RouteDefaults> = { ingress: is.oneOf(INGRESS_CONTROLLERS) };

/** The APIs that a controller implies. */
export function controllerApis(_controller: IngressController): readonly string[] {
  return [];
}
