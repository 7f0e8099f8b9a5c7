import { dirname } from 'node:path';
import { orRefusal, SlipwayError } from '../../base/problems';
import { findProjectDir } from '../../base/project';
import { driverOf } from '../../synth/secrets/drivers';
import { clusterOfValue, isComplete, isValueName, sameRecipients, Store, WHOLE } from '../../synth/secrets/store';
import { requireProjectDir } from '../app';
import { type Call, CLUSTER_FLAG, type Command, type CommandGroup, repeatable, UsageError } from '../command';
import { formatFlags, formatOf, printJson } from '../format';
import { moveValue, requireSettable, ringOf, rotateValues, setValue, turnRing } from '../secrets/change';
import { foreignEncodingOf } from '../secrets/encoding';
import { fill } from '../secrets/fill';
import { readSecret } from '../secrets/input';
import { ensureKey, Keyring } from '../secrets/keys';
import { Program } from '../secrets/program';
import { syncStore } from '../secrets/sync';
import { approvalOf, TRUST_FLAG } from '../secrets/trust';
import { type Report, Update } from '../secrets/update';
import { openValue } from '../secrets/values';
import { print, printError, table } from '../terminal';

const keygen: Command = {
  summary: 'Print your age public key, and make a key first if you have none.',
  flags: { output: { description: "Use this file, as for a cluster's own key", value: 'FILE' } },
  examples: ['slipway secrets keygen', 'slipway secrets keygen --output ../prod.agekey'],
  async run(call) {
    const { recipient, file, created } = await ensureKey(call.value('output'));
    print(recipient);
    printError(
      created
        ? `The private key is in ${file}. Back it up: nothing can replace it.`
        : `This key was already in ${file}.`,
    );
    printError("Add the public key to the Platform's recipients.");
    if (created && findProjectDir(dirname(file))) printError(`warning: ${file} is inside a project; never commit it.`);
    return 0;
  },
};

const sync: Command = {
  summary: 'Generate the values that are missing, renew certificates, and seal the Secrets that are out of date.',
  flags: {
    cluster: CLUSTER_FLAG,
    new: repeatable('NAME', 'Make this value up though it looks lost or renamed'),
    prune: { description: 'Delete the values that the program no longer declares' },
    trust: TRUST_FLAG,
  },
  examples: ['slipway secrets sync', 'slipway secrets sync --cluster dev --prune'],
  async run(call) {
    const options = { clusters: call.values('cluster'), isNew: call.values('new'), prune: call.isSet('prune') };
    return printReport(await syncStore(Program.run(), await trustingKeyring(call), options));
  },
};

const list: Command = {
  summary: 'List the values, their state and the Secrets made from them. It needs no key.',
  flags: { cluster: CLUSTER_FLAG, ...formatFlags() },
  examples: ['slipway secrets list', 'slipway secrets list --cluster prod --json'],
  run(call) {
    const program = Program.run('read');
    const clusters = call.values('cluster');
    program.select(clusters);
    const rows = [...new Set([...program.specs.keys(), ...program.store.valueNames()])]
      .filter((name) => !clusters || clusters.includes(clusterOfValue(name)))
      .sort()
      .map((name) => ({
        name,
        origin: program.specs.get(name)?.origin ?? null,
        setOnce: program.specs.get(name)?.setOnce ?? false,
        state: stateOf(program, name),
        secrets: program
          .usersOf(name)
          .map(({ inventory, recipe }) => ({ cluster: inventory.cluster, secret: recipe.label })),
      }));
    const cells = rows.map(({ name, origin, setOnce, state, secrets }) => [
      name,
      `${origin ?? '-'}${setOnce ? ', set-once' : ''}`,
      state,
      secrets.map(({ cluster, secret }) => secret.replace(/^Secret\//, `${cluster}:`)).join(' ') || '-',
    ]);
    if (formatOf(call) === 'json') printJson({ values: rows });
    else print(table([['NAME', 'ORIGIN', 'STATE', 'SECRETS'], ...cells]));
    return 0;
  },
};

function stateOf(program: Program, name: string): string {
  const spec = program.specs.get(name);
  if (!spec) return program.store.intactValue(name) ? 'unused' : 'unknown';
  const inventory = program.inventoryOf(name);
  const stored = orRefusal(() => program.store.value(name));
  if (stored instanceof SlipwayError) return 'damaged';
  if (!stored) return spec.origin === 'given' && !driverOf(inventory?.backend).sealing ? 'remote' : 'missing';
  return isComplete(stored, spec) && sameRecipients(stored.recipients, inventory?.recipients ?? [])
    ? 'stored'
    : 'stale';
}

const get: Command = {
  summary: 'Print a value, byte for byte.',
  args: ['NAME'],
  flags: { field: { description: 'The field of a group that a chart generated', value: 'FIELD' } },
  examples: ['slipway secrets get prod/db-password', 'slipway secrets get prod/keystore > keystore.p12'],
  async run(call) {
    const bytes = await read(call.args[0]!, call.value('field'), await Keyring.load());
    process.stdout.write(bytes);
    if (process.stdout.isTTY && bytes.at(-1) !== 0x0a) process.stdout.write('\n');
    return 0;
  },
};

/** A stored value is read without the program, which may be broken just when the value is needed. */
async function read(name: string, field: string | undefined, keyring: Keyring): Promise<Buffer> {
  const near = isValueName(name) ? new Store(requireProjectDir()).value(name) : undefined;
  if (near) return fieldOf(name, await openValue(name, near, keyring), field);
  const program = Program.run('read');
  const { vault } = new Update(program, keyring, 'this command');
  const remote = program.inventories.flatMap((inventory) => inventory.remote);
  const matches = remote.filter((entry) => entry.name === name || (entry.key === name && !program.specs.has(name)));
  const names = [...new Set(matches.map((entry) => entry.name))];
  if (names.length > 1)
    throw new SlipwayError(`the remote key ${name} holds several values`, `name one of ${names.join(', ')}`);
  if (matches[0]) return fill(matches[0].template, vault);
  program.requireSpec(name);
  return fieldOf(name, await vault.open(name), field);
}

function fieldOf(name: string, content: ReadonlyMap<string, Buffer>, field: string | undefined): Buffer {
  const bytes = field === undefined && content.size === 1 ? [...content.values()][0] : content.get(field ?? WHOLE);
  if (bytes) return bytes;
  if (content.has(WHOLE)) throw new SlipwayError(`${name} is one value, with no fields`, 'leave --field out');
  throw new SlipwayError(`${name} has several fields`, `pass --field with one of ${[...content.keys()].join(', ')}`);
}

const set: Command = {
  summary: 'Store a value from standard input or a hidden prompt, and seal the Secrets made from it.',
  args: ['NAME'],
  flags: {
    trim: { description: 'Drop the line break at the end of the input' },
    force: { description: 'Replace a set-once value' },
    trust: TRUST_FLAG,
  },
  examples: ['slipway secrets set prod/api-token', 'slipway secrets set prod/keystore < keystore.p12'],
  async run(call) {
    const name = call.args[0]!;
    const program = Program.run();
    requireSettable(program, name, call.isSet('force'));
    const input = await readSecret(name);
    const bytes = call.isSet('trim') ? Buffer.from(input.toString('latin1').replace(/\r?\n$/, ''), 'latin1') : input;
    if (/^\r?\n?$/.test(bytes.toString('latin1'))) {
      throw new SlipwayError(`the value for ${name} is empty`, 'pass it on standard input, or run this in a terminal');
    }
    const report = await setValue(program, await trustingKeyring(call), name, bytes);
    const encoding = foreignEncodingOf(bytes);
    if (encoding)
      report.notes.push(`warning: the value ${encoding}, and is stored that way. Most programs expect plain UTF-8.`);
    if (bytes.indexOf('\n') === bytes.length - 1) {
      report.notes.push('warning: the line break at the end of the input is part of the value; --trim drops it.');
    }
    return printReport(report);
  },
};

const rotate: Command = {
  summary: 'Generate values anew, and seal the Secrets made from them.',
  args: ['[NAME...]'],
  flags: {
    all: { description: 'Rotate every generated value that is not set-once' },
    cluster: repeatable('NAME', 'As --all, for this cluster alone'),
    trust: TRUST_FLAG,
  },
  examples: [
    'slipway secrets rotate prod/registry-password',
    'slipway secrets rotate prod/registry-pull-login',
    'slipway secrets rotate --all --cluster prod',
  ],
  async run(call) {
    const names = [...new Set(call.args)];
    const all = call.isSet('all') || call.isSet('cluster');
    if (all === names.length > 0) throw new UsageError('give either names, or --all or --cluster');
    const program = Program.run();
    const candidates = all ? program.select(call.values('cluster')).flatMap(({ values }) => values) : [];
    const kept = candidates.filter(({ origin, setOnce }) => origin !== 'generated' || setOnce);
    const specs = all
      ? candidates.filter((spec) => !kept.includes(spec))
      : names.filter((name) => !ringOf(program, name)).map((name) => program.requireSpec(name));
    const keyring = await trustingKeyring(call);
    const report = await rotateValues(program, keyring, specs);
    for (const ring of new Set(names.flatMap((name) => ringOf(program, name) ?? []))) {
      const { lines, notes } = await turnRing(report.lines.length > 0 ? Program.run() : program, keyring, ring);
      report.lines.push(...lines);
      report.notes.push(...notes);
    }
    if (kept.length > 0) {
      report.notes.push(`Left alone, as given, set-once or a chart's own: ${kept.map(({ name }) => name).join(', ')}.`);
    }
    return printReport(report);
  },
};

const mv: Command = {
  summary: 'Give a stored value another name, to follow a rename in the program.',
  args: ['OLD', 'NEW'],
  examples: ['slipway secrets mv prod/db-password prod/shop-db-password'],
  async run({ args: [from = '', to = ''] }) {
    return printReport(await moveValue(Program.run('read'), await Keyring.load(), from, to));
  },
};

export const secrets: CommandGroup = {
  summary: 'Keep the encrypted values under secrets/, and seal the Secrets made from them.',
  commands: {
    keygen: () => keygen,
    sync: () => sync,
    list: () => list,
    get: () => get,
    set: () => set,
    rotate: () => rotate,
    mv: () => mv,
  },
};

/** The user's keys, and the new keys that `--trust` confirms. */
function trustingKeyring(call: Call): Promise<Keyring> {
  return Keyring.load(process.env, approvalOf(call.values('trust')));
}

function printReport({ lines, notes }: Report): number {
  print(lines.length > 0 ? lines.join('\n') : 'The secret store is up to date.');
  for (const note of notes) printError(note);
  return 0;
}
