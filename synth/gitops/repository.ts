const SCP_LIKE = /^([\w.-]+@[\w.-]+):(?!\/\/)\/?(.+)$/;

export function isSshUrl(url: string): boolean {
  return url.startsWith('ssh://') || SCP_LIKE.test(url);
}

/** Flux does not take `git@host:path`. */
export function withScheme(url: string): string {
  return url.replace(SCP_LIKE, 'ssh://$1/$2');
}
