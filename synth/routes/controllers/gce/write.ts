// One Ingress for a route, with GKE's own kinds for the redirect, the certificate and the time-out.
import { annotate, fieldsAt, textAt, valueAt } from '../../../../base/manifest';
import { inlineCode } from '../../../../base/text';
import { report } from '../../../../tree/faults';
import { peek } from '../../../../tree/objects';
import { amend, backendOf, emit, emitIngress, ingressPath, nameOf } from '../../emit';
import { parseJson } from '../../entries';
import { cannot, isWildcard, type Plan, type Target, targetsOf } from '../../plan';

export const INTERNAL_CLASS = 'gce-internal';
export const FRONTEND_CONFIG = 'networking.gke.io/v1beta1.FrontendConfig';
export const CHALLENGE_INGRESS = 'acme.cert-manager.io/http01-override-ingress-name';
export const BACKEND_CONFIG = 'cloud.google.com/backend-config';
export const ENDPOINT_GROUPS = 'cloud.google.com/neg';

export function writeGce(plan: Plan): void {
  const { tls, controller, name } = plan;
  const internal = controller.ingressClass === INTERNAL_CLASS;
  const redirects = tls?.redirect && !internal;
  if (tls?.redirect && internal) {
    report(plan.at, {
      rule: 'route-feature',
      severity: 'warning',
      cause: 'gce-internal cannot redirect to HTTPS, so HTTP is closed',
      fix: "have clients use HTTPS: a FrontendConfig's redirectToHttps is for external load balancers only",
    });
  }
  if (redirects)
    emit(plan, 'networking.gke.io/v1beta1', 'FrontendConfig', name, { spec: { redirectToHttps: { enabled: true } } });
  const managed = tls && !tls.secret && !tls.certificate;
  if (managed) writeManagedCertificate(plan, internal);
  for (const target of targetsOf(plan.rules)) configureBackend(plan, target);
  const own = {
    // GKE reads only the annotation, and the API server warns unless the field agrees.
    'kubernetes.io/ingress.class': controller.ingressClass,
    'kubernetes.io/ingress.allow-http': tls?.redirect && internal ? 'false' : undefined,
    [FRONTEND_CONFIG]: redirects ? name : undefined,
    'networking.gke.io/managed-certificates': managed ? name : undefined,
    'ingress.gcp.kubernetes.io/pre-shared-cert': tls?.certificate,
  };
  const paths = plan.rules.map((rule) => ingressPath(rule, backendOf(rule.targets[0])));
  emitIngress(plan, { name, paths, own, listsTls: tls?.secret !== undefined });
}

/** A new Ingress for the challenge would get a new address, and this one does not start without a certificate. */
export function gceCertificateAnnotations({ name }: Plan): Record<string, string> {
  return {
    [CHALLENGE_INGRESS]: name,
    'cert-manager.io/issue-temporary-certificate': 'true',
  };
}

function writeManagedCertificate(plan: Plan, internal: boolean): void {
  const unfit = plan.hosts.find((host) => isWildcard(host) || host.length > 63);
  if (internal || unfit) {
    const what = `get a ManagedCertificate for ${unfit ?? 'an internal load balancer'}`;
    const limits = unfit ? ': it takes no wildcard, and no host over 63 characters' : '';
    return cannot(plan, 'tlsCertificate', what + limits, 'set tls.issuer, tls.secret or tls.certificate');
  }
  emit(plan, 'networking.gke.io/v1', 'ManagedCertificate', plan.name, { spec: { domains: plan.hosts } });
  plan.context.assume(
    'Certificate',
    "Google issues each ManagedCertificate once its hosts resolve to their Ingress's address. Until then, HTTPS fails.",
  );
}

/** The BackendConfig of a port. `configs` is what the Service's annotation holds. */
export function configFor(configs: unknown, port: unknown, portName: unknown): unknown {
  const { ports, default: fallback } = fieldsAt(configs) ?? {};
  return valueAt(ports, String(port)) ?? valueAt(ports, String(portName)) ?? fallback;
}

/** The annotation, with one more BackendConfig. */
export function withConfig(configs: unknown, port: unknown, name: string): string {
  return JSON.stringify({ ...fieldsAt(configs), ports: { ...fieldsAt(configs, 'ports'), [String(port)]: name } });
}

function configureBackend(plan: Plan, target: Target): void {
  const { object, port, service } = target;
  const own = object && textAt(peek(object), 'metadata', 'annotations', BACKEND_CONFIG);
  const configs = parseJson(own ?? '{}');
  const taken = configFor(configs, port, target.entry?.name);
  let annotation: string | undefined;
  if (plan.timeoutSeconds && taken === undefined) {
    const name = nameOf(plan, service === plan.name ? '' : service, String(port));
    emit(plan, 'cloud.google.com/v1', 'BackendConfig', name, { spec: { timeoutSec: plan.timeoutSeconds } });
    annotation = withConfig(configs, port, name);
  } else if (plan.explicit.timeout) {
    // Replacing it could drop a security policy.
    const what = `set a time-out on ${service}:${port}, which already has the BackendConfig ${JSON.stringify(taken)}`;
    cannot(plan, 'timeout', what, 'set timeoutSec there');
  }
  if (!object) return annotation ? askToAnnotate(plan, target, annotation) : undefined;
  amend(object, (manifest) => {
    if (annotation) annotate(manifest, BACKEND_CONFIG, annotation);
    // Without endpoint groups, GKE reaches only a NodePort Service.
    const needsGroups = (textAt(manifest, 'spec', 'type') ?? 'ClusterIP') === 'ClusterIP';
    if (needsGroups && !manifest.metadata.annotations?.[ENDPOINT_GROUPS])
      annotate(manifest, ENDPOINT_GROUPS, '{"ingress":true}');
  });
}

function askToAnnotate(plan: Plan, { service, namespace, port }: Target, annotation: string): void {
  const where = namespace ? ['--namespace', namespace] : [];
  plan.context.step({
    when: 'after',
    title: `Give the Service ${service} its time-out`,
    text: `GKE reads the time-out of port ${port} from the Service ${inlineCode(namespace ? `${namespace}/${service}` : service)}, which is made elsewhere.`,
    commands: [['kubectl', 'annotate', 'service', service, ...where, `${BACKEND_CONFIG}=${annotation}`]],
  });
  if (!plan.explicit.timeout) return;
  const what = `set a time-out on ${service}, which is not in the program`;
  cannot(plan, 'timeout', what, `give that Service the annotation ${BACKEND_CONFIG}: ${annotation}`);
}
