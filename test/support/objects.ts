import { ApiObject } from 'cdk8s';

/** A stock ApiObject. `rest.metadata` adds to the name. */
export function object(scope: any, apiVersion: string, kind: string, name: string, rest: any = {}) {
  const id = `${kind}-${name}-${scope.node.children.length}`;
  return new ApiObject(scope, id, { apiVersion, kind, ...rest, metadata: { name, ...rest.metadata } });
}

export function configMap(scope: any, name = 'settings', data: any = {}, metadata: any = {}) {
  return object(scope, 'v1', 'ConfigMap', name, { data, metadata });
}

export function claim(scope: any, name = 'data', metadata: any = {}) {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return object(scope, 'v1', 'PersistentVolumeClaim', name, { spec, metadata });
}

export function job(scope: any, name = 'task', pod: any = {}, spec: any = {}) {
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'busybox:1.37' }], ...pod } };
  return object(scope, 'batch/v1', 'Job', name, { spec: { template, ...spec } });
}

/** Defines the kind `Widget` in `example.com/v1`. */
export function widgetDefinition(scope: any, kindScope = 'Namespaced', description?: string) {
  const schema = { openAPIV3Schema: { type: 'object', description, 'x-kubernetes-preserve-unknown-fields': true } };
  return object(scope, 'apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', {
    spec: {
      group: 'example.com',
      scope: kindScope,
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  });
}
