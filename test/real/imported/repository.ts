import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { must, scratchDir, writeFiles } from '../../support/project';
import { chartYaml } from './charts';

/** A chart repository on loopback, with an index that Helm wrote. `login` is `user:password`. */
export async function chartRepository(login?: string) {
  const folder = scratchDir();
  const server = createServer(({ url = '', headers }, response) => {
    const file = join(folder, basename(url));
    if (login && headers.authorization !== `Basic ${btoa(login)}`) response.writeHead(401).end();
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as any).port}`,
    close: () => void server.close(),
    /** Returns the path of the archive. */
    publish(version: string, template: string, values = '') {
      const chart = scratchDir();
      writeFiles(chart, { 'Chart.yaml': chartYaml(version), 'templates/all.yaml': template, 'values.yaml': values });
      must('helm', ['package', chart, '-d', folder]);
      must('helm', ['repo', 'index', folder]);
      return join(folder, `demo-${version}.tgz`);
    },
  };
}
