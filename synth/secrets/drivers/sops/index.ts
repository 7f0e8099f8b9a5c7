import { type Manifest, valueAt } from '../../../../base/manifest';
import { SlipwayError } from '../../../../base/problems';
import * as is from '../../../../tree/props';
import { gitOpsDriver } from '../../../gitops/drivers';
import { type ClusterModel, MANUAL_STEPS, type ManualStep } from '../../../model';
import type { Form } from '../../forms';
import { NO_RECIPIENTS } from '../../inventory';
import type { FoundRecipe } from '../../recipes';
import { replaceFromForms, withData } from '../delivery';
import type { BackendDriver } from '../driver';
import type { SopsBackend } from './props';

export const sops: BackendDriver<SopsBackend> = {
  props: { argoPlugin: is.flag },
  needsDecryption: true,
  sealing: { target: (_, recipients) => ({ keys: recipients }) },
  deliver(delivery) {
    const { cluster, catalog, recipes } = delivery;
    if (!isDecrypted(cluster)) {
      for (const { item } of recipes) item.unsealed = item.manifest;
      cluster.report(cluster.owner, {
        rule: 'secrets-backend',
        cause: `${recipes[0]?.recipe.label} must be sealed, but Argo CD cannot decrypt SOPS by itself`,
        fix: "set the Cluster's secrets to { backend: 'sealed', certificate: PATH } or { backend: 'external', store: NAME }; to { backend: 'sops', argoPlugin: true } if a plugin decrypts; or, for a throw-away cluster, to { backend: 'plain' }",
      });
      return { steps: [] };
    }
    const { recipients } = catalog;
    if (recipients.length === 0 && !cluster.findings.some(({ rule }) => rule === NO_RECIPIENTS.rule)) {
      cluster.report(cluster.owner, NO_RECIPIENTS);
    }
    replaceFromForms(delivery, recipients.length > 0 ? recipients : undefined, sopsFile);
    return { steps: [keyStep(cluster)] };
  },
};

function isDecrypted({ settings }: ClusterModel): boolean {
  return gitOpsDriver(settings).decryptsSops || valueAt(settings.secrets, 'argoPlugin') === true;
}

function sopsFile(secret: FoundRecipe, form: Form | undefined): Manifest {
  if (!form) return withData(secret, form);
  const { labels, annotations } = secret.item.manifest.metadata;
  const clash = ['data', 'stringData'].find((key) => labels?.[key] !== undefined || annotations?.[key] !== undefined);
  if (clash) throw new SlipwayError(`SOPS takes a label or annotation named '${clash}' for ciphertext`, 'rename it');
  return { ...withData(secret, form), sops: form.sops };
}

/** Secrets that someone else encrypted with SOPS pass as they are on any back end, if something will decrypt them. */
export function acceptSopsFiles(cluster: ClusterModel): void {
  if (isDecrypted(cluster)) return cluster.declare(MANUAL_STEPS, keyStep(cluster));
  for (const item of cluster.items.filter(({ manifest }) => manifest.sops !== undefined)) {
    const cause = `${item.manifest.metadata.name} is encrypted with SOPS, which Argo CD cannot decrypt by itself`;
    const fix = `make its values Credentials, which are then sealed for ${cluster.settings.secrets?.backend ?? 'the back end'}`;
    cluster.reportOn(item, { rule: 'secrets-backend', cause, fix });
  }
}

function keyStep({ settings }: ClusterModel): ManualStep {
  return gitOpsDriver(settings).sopsStep(settings);
}
