export type { RemoteKey } from '../../synth/secrets/declarations';
export { dockerConfig, htpasswdLine, jsonEscaped, urlEncoded } from '../../synth/secrets/references';
export { Credential, type CredentialProps } from './credential';
