export type { IngressController, Listeners, ObjectName, RouteDefaults, TlsOptions } from './defaults';
export type {
  Backend,
  ExposeOptions,
  ForwardAuth,
  HeaderBackend,
  RoutePath,
  ServiceRef,
  TrafficOptions,
  WeightedBackend,
} from './options';
export { Route, type RouteProps } from './route';
