import { constants, createCipheriv, type KeyObject, publicEncrypt, randomBytes } from 'node:crypto';

/** One entry of a SealedSecret's `encryptedData`. */
export function sealValue(value: Buffer, publicKey: KeyObject, label: string): string {
  const oneTimeKey = randomBytes(32);
  const wrapped = publicEncrypt(
    { key: publicKey, padding: constants.RSA_PKCS1_OAEP_PADDING, oaepHash: 'sha256', oaepLabel: Buffer.from(label) },
    oneTimeKey,
  );
  const length = Buffer.alloc(2);
  length.writeUInt16BE(wrapped.length);
  // The format fixes the nonce at zero, which is safe because the key is used once.
  const cipher = createCipheriv('aes-256-gcm', oneTimeKey, Buffer.alloc(12));
  return Buffer.concat([length, wrapped, cipher.update(value), cipher.final(), cipher.getAuthTag()]).toString('base64');
}
