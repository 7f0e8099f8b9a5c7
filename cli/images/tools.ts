// How crane and skopeo are called. Both read credentials from their own files, so none is ever an argument.
import { sha256Of } from '../../base/names';
import { SlipwayError } from '../../base/problems';
import { findProgram } from '../../readers/manifests/programs';

/** A whole reference, with a tag or a digest but not both. */
export interface Endpoint {
  readonly reference: string;
  /** Plain HTTP, or a certificate that cannot be verified, will do. */
  readonly insecure: boolean;
}

export interface Tool {
  readonly name: string;
  /** The command that takes a password on standard input. */
  readonly login: string;
  lookUp(image: Endpoint): string[];
  digestIn(output: Buffer): string;
  /** Prints the image's manifest, or its configuration, as it is stored. */
  show(part: 'manifest' | 'config', image: Endpoint): string[];
  /** Copies every architecture, and keeps the digests. */
  copy(from: Endpoint, to: Endpoint): string[];
}

const when = (condition: boolean, flag: string): string[] => (condition ? [flag] : []);

const skopeoShow: Tool['show'] = (part, { reference, insecure }) => [
  'inspect',
  '--raw',
  ...when(part === 'config', '--config'),
  ...when(insecure, '--tls-verify=false'),
  `docker://${reference}`,
];

const TOOLS: readonly Tool[] = [
  {
    name: 'crane',
    login: 'crane auth login HOST --username NAME --password-stdin',
    lookUp: ({ reference, insecure }) => ['digest', ...when(insecure, '--insecure'), reference],
    digestIn: (output) => output.toString().trim(),
    show: (part, { reference, insecure }) => [part, ...when(insecure, '--insecure'), reference],
    copy: (from, to) => ['copy', ...when(from.insecure || to.insecure, '--insecure'), from.reference, to.reference],
  },
  {
    name: 'skopeo',
    login: 'skopeo login HOST --username NAME --password-stdin',
    lookUp: (image) => skopeoShow('manifest', image),
    digestIn: (output) => `sha256:${sha256Of(output)}`,
    show: skopeoShow,
    copy: (from, to) => [
      'copy',
      '--all',
      '--preserve-digests',
      '--quiet',
      ...when(from.insecure, '--src-tls-verify=false'),
      ...when(to.insecure, '--dest-tls-verify=false'),
      `docker://${from.reference}`,
      `docker://${to.reference}`,
    ],
  },
];

export const TOOL_NAMES = TOOLS.map(({ name }) => name);

export function findTool(wanted: string | undefined): { tool: Tool; program: string } {
  for (const tool of TOOLS) {
    const program = (wanted ?? tool.name) === tool.name && findProgram(tool.name);
    if (program) return { tool, program };
  }
  throw new SlipwayError(
    wanted ? `${wanted} is not on PATH` : 'neither crane nor skopeo is on PATH',
    'install crane (https://github.com/google/go-containerregistry) or skopeo (https://github.com/containers/skopeo)',
  );
}
