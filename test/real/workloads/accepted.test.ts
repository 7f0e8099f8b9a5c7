import { afterAll, expect, test } from 'vitest';
import { apply, deleteNamespaces, kubectl, objections, unique } from '../../support/cluster';
import { newCluster, objectsIn } from '../../support/render';
import { addEverything } from '../../workloads/everything';

const namespace = unique('workloads');
afterAll(() => deleteNamespaces(namespace));

test.each(['k3s', 'openshift'])(
  'the API server has nothing against any workload for %s, under restricted',
  (flavor) => {
    apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }]);
    kubectl(['label', 'namespace', namespace, '--overwrite', 'pod-security.kubernetes.io/warn=restricted']);
    const { platform, cluster } = newCluster({ flavor, apis: ['monitoring.coreos.com/v1'] });
    addEverything(cluster, namespace);
    const objects = objectsIn(platform.render());
    expect(objects.map(({ kind }) => kind)).toContain('ServiceMonitor');
    expect(objections(objects)).toBe('');

    const lax = structuredClone(objects.find(({ kind }) => kind === 'Deployment'));
    delete lax.spec.template.spec.securityContext;
    expect(objections([lax])).toContain('would violate PodSecurity');
  },
);
