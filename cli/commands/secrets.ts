import type { CommandGroup } from '../command';

export const secrets: CommandGroup = {
  summary: 'Keep the encrypted values under secrets/, and seal the Secrets made from them.',
  commands: {
    keygen: () => require('./secrets-keygen').keygen,
    sync: () => require('./secrets-sync').sync,
    list: () => require('./secrets-list').list,
    get: () => require('./secrets-get').get,
    set: () => require('./secrets-set').set,
    rotate: () => require('./secrets-rotate').rotate,
    mv: () => require('./secrets-mv').mv,
  },
};
