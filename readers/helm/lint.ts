import type { Fields } from '../../synth/manifest';
import { complaintOf } from '../manifests/programs';
import { cached } from './cache';
import { openChart } from './chart';
import { findHelm } from './program';
import { runHelm } from './template';

/** The errors that `helm lint` finds in a chart's folder or archive; empty if it passes. `label` names it in messages. */
export function lintChart(path: string, label: string, values: Fields = {}): string[] {
  return cached(['lint', findHelm().version, openChart(path, label).digest, values], () => {
    const { ok, stdout, stderr } = runHelm(['lint', path], values);
    if (ok) return [];
    const errors = [...stdout.matchAll(/^\[ERROR\] (.*(?:\n(?![[\n]).*)*)/gm)].map((match) => match[1]!);
    return (errors.length > 0 ? errors : [stdout + stderr]).map((text) => complaintOf(text.replaceAll(path, '.')));
  });
}
