import { execFileSync } from 'node:child_process';

export default function build() {
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
}
