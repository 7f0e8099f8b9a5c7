import type { CommandGroup } from '../command';

export const images: CommandGroup = {
  summary: 'List, release, pin and mirror container images.',
  commands: {
    list: () => require('./images-list').list,
    set: () => require('./images-set').set,
    pin: () => require('./images-pin').pin,
    mirror: () => require('./images-mirror').mirror,
  },
};
