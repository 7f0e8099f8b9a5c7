import type { ApiObject } from 'cdk8s';
import { fieldsAt, listAt } from '../../../../base/manifest';
import { inlineCode } from '../../../../base/text';
import { report } from '../../../../tree/faults';
import { peek } from '../../../../tree/objects';
import { ensureState, stateKey } from '../../../../tree/state';
import { amend, emit, emitRoute } from '../../emit';
import type { PortPlan } from '../../plan';
import { isNew, refuseAllowList } from '../../ports';
import { NGINX_API } from './write';

/** F5 NGINX keeps these for its status, readiness and metrics. */
const NGINX_PORTS = new Set([8080, 8081, 9113]);
const GLOBAL_CONFIGURATION = 'GlobalConfiguration.k8s.nginx.org';
const MADE = stateKey<Map<string, ApiObject>>('global-configurations');

export function writeTransportServer(plan: PortPlan): void {
  const { name, target, protocol, externalPort, listener, controller } = plan;
  refuseAllowList(plan);
  if (NGINX_PORTS.has(externalPort)) {
    const cause = `f5-nginx uses port ${externalPort} itself`;
    report(plan.at, { rule: 'route-port', cause, fix: 'set externalPort to another' });
  }
  declareListener(plan);
  const spec = {
    ingressClassName: controller.ingressClass,
    listener: { name: listener, protocol },
    upstreams: [{ name: target.service, service: target.service, port: target.port }],
    action: { pass: target.service },
  };
  emitRoute(plan, { apiVersion: NGINX_API, kind: 'TransportServer', name, spec });
}

/** The controller reads one GlobalConfiguration, so all ports share it, and the first makes it if there is none. */
function declareListener(plan: PortPlan): void {
  const { context, at, controller, listener, externalPort: port, protocol } = plan;
  const found = context.findParent(at, GLOBAL_CONFIGURATION, 'globalConfiguration', controller.globalConfiguration);
  const { name = 'nginx-configuration', namespace = 'nginx-ingress' } = found ?? {};
  const made = ensureState(context.scope, MADE, () => new Map<string, ApiObject>());
  let object = found?.object ?? made.get(`${namespace}/${name}`);
  if (!object) {
    const home = context.tree.sharedUnit(at, `${namespace}-listeners`, namespace);
    object = emit({ context, at: home, namespace }, NGINX_API, 'GlobalConfiguration', name, { spec: {} });
    made.set(`${namespace}/${name}`, object);
  }
  at.node.addDependency(object);
  if (isNew(plan, listAt(peek(object), 'spec', 'listeners'), name)) {
    amend(object, (manifest) => {
      const listeners = [...listAt(manifest, 'spec', 'listeners'), { name: listener, port, protocol }];
      manifest.spec = { ...fieldsAt(manifest, 'spec'), listeners };
    });
  }
  context.step({
    when: 'before',
    title: `Open ${protocol} port ${port} of F5 NGINX`,
    text: `Start the controller with ${inlineCode(`-global-configuration=${namespace}/${name}`)}, and add the port to its Service.`,
  });
}
