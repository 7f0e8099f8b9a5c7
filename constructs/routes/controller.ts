// Which controller a construct's routes are for, and under which class.
import type { IConstruct } from 'constructs';
import { inlineCode } from '../../base/text';
import type { RouteContext } from '../../synth/routes/context';
import { CONTROLLERS } from '../../synth/routes/controllers';
import { insteadOf } from '../../synth/routes/driver';
import type { ControllerChoice } from '../../synth/routes/plan';
import { report } from '../../tree/faults';
import { pathOf } from '../../tree/paths';
import { wasRefused } from '../../tree/props';
import { controllerOf, flavorOf, inheritedProp, scopeThatSets } from '../core/inherited';
import type { IngressController, InternalIngress } from '../core/route-defaults';
import { routingOf } from '../core/routing';

export function chooseController(context: RouteContext, at: IConstruct): ControllerChoice | undefined {
  const name = controllerOf(at);
  if (!name) {
    if (wasRefused(at, 'flavor', 'ingress')) return undefined;
    const fix = `set ingress to one of ${Object.keys(CONTROLLERS).join(', ')}, or set a flavor that has one`;
    report(at, { rule: 'missing-controller', cause: 'no ingress controller is chosen', fix });
    return undefined;
  }
  checkClass(at, name);
  const driver = CONTROLLERS[name];
  const usual = { ...routingOf(at), gateway: inheritedProp(at, 'gateway') };
  const { internal, internalIngress: inside } = usual;
  const own = (internal && inside) || {};
  const { ingressClass = usual.ingressClass, listeners = usual.listeners, gateway = usual.gateway } = own;
  const choice: ControllerChoice = {
    ...usual,
    name,
    driver,
    ingressClass,
    isOneOfSeveral: usual.isOneOfSeveral || ingressClass !== usual.ingressClass,
    listeners,
    gateway,
    loadBalancer: inheritedProp(at, 'loadBalancer') || undefined,
    globalConfiguration: inheritedProp(at, 'globalConfiguration'),
    // Entry points of their own keep internal routes apart from the public ones of a host.
    key: `${name}/${ingressClass}${listeners === usual.listeners ? '' : '/internal'}`,
  };
  const attached = driver.attach?.(choice, context, at) ?? choice;
  if (internal) checkInternal(at, attached, (field) => JSON.stringify(choice[field]) !== JSON.stringify(usual[field]));
  return attached;
}

function checkInternal(
  at: IConstruct,
  { driver }: ControllerChoice,
  differs: (field: keyof InternalIngress) => boolean,
): void {
  const { internalBy, title } = driver;
  const instead = insteadOf(driver, 'internal');
  if (!instead && (!internalBy || internalBy.some(differs))) return;
  report(at, {
    rule: 'route-protection',
    cause: `${title} cannot keep a route internal${instead ? '' : ' on what serves the public ones'}`,
    fix:
      instead ??
      `set ${internalBy!.map((field) => `internalIngress.${field}`).join(' or ')} on the Cluster, to what only the private network reaches; or use allowFrom`,
  });
}

/** A class meant for another controller would hand it objects whose protections it does not read. */
function checkClass(at: IConstruct, controller: IngressController): void {
  const giver = scopeThatSets(at, 'ingressClass');
  const meant = giver && controllerOf(giver);
  if (!giver || !meant || meant === controller) return;
  report(at, {
    rule: 'route-class',
    cause: `it is written for ${controller}, but takes the ingressClass that ${pathOf(giver)} sets for ${meant}`,
    fix: 'set ingressClass where you set ingress',
  });
}

export function assumeController(
  context: RouteContext,
  at: IConstruct,
  { name, driver, ingressClass }: ControllerChoice,
): void {
  const flavor = flavorOf(at);
  if (flavor.shipsIngress && flavor.ingress === name && flavor.ingressClass === ingressClass) return;
  const served = ingressClass ? ` and serves the class ${inlineCode(ingressClass)}` : '';
  context.assume(
    `Ingress controller: ${name}`,
    `${driver.product} is installed${served}. For another, set \`ingress\` or \`ingressClass\`.`,
  );
}
