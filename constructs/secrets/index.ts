export type { RemoteKey } from '../../synth/secrets/declarations';
export { dockerConfig, htpasswdLine, jsonEscaped, urlEncoded } from '../../synth/secrets/references';
export { Credential, type CredentialProps } from './credential';
export type {
  ExternalBackend,
  PlainBackend,
  SealedBackend,
  SealedScope,
  SecretsBackend,
  SopsBackend,
} from '../../synth/secrets/settings';
