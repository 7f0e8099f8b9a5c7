export type {
  RegistryCache,
  RegistryGarbageCollection,
  RegistryMetrics,
  RegistryNames,
  RegistryProps,
  RegistryS3,
  RegistrySecrets,
  RegistryUser,
} from './props';
export { Registry } from './registry';
