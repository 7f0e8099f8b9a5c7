import { resolve } from 'node:path';
import type { Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import { openChart } from '../../readers/helm/chart';
import { template } from '../../readers/helm/template';
import { attempt, defer } from '../../synth/ledger';
import * as is from '../../synth/props';
import { clusterOf } from '../core/cluster';
import { projectDirOf } from '../core/platform';
import { IMPORT_PROPS, Importer, type ImportProps } from './importer';

export interface HelmChartProps extends ImportProps {
  readonly chart: string;
  readonly values?: Readonly<Record<string, unknown>>;
  readonly releaseName?: string;
  readonly timeout?: Duration;
  readonly origin?: string;
}

const SHAPE: is.Shape<HelmChartProps> = {
  ...IMPORT_PROPS,
  chart: is.required(is.text),
  values: is.fields,
  releaseName: is.objectName,
  timeout: is.duration,
  origin: is.text,
};

export class HelmChart extends Importer<HelmChartProps> {
  constructor(scope: Construct, id: string, props: HelmChartProps) {
    super(scope, id, props, SHAPE);
    const { chart = '', values = {}, releaseName: name = this.name, origin = chart } = this.props;
    const { kubeVersion = '1.34', apis = [] } = clusterOf(this)?._settings ?? {};
    const release = { name, namespace: this.namespace ?? 'default', kubeVersion, apis, values };
    defer(this, () => {
      const path = resolve(projectDirOf(this), chart);
      const objects = attempt(this, 'helm', () => template(openChart(path, origin).path, release));
      this.adopt(objects?.map(({ manifest, source }) => ({ manifest, traits: { source: `${origin}/${source}` } })));
    });
  }
}
