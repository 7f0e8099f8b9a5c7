import type { Construct } from 'constructs';
import type { Fields } from '../../base/manifest';
import { shorten } from '../../base/names';
import { inlineCode } from '../../base/text';
import { EXISTING } from '../../synth/check/settings';
import { MANUAL_STEPS } from '../../synth/model';
import { NEEDS_CERT_MANAGER } from '../../synth/routes/topics';
import { inPass } from '../../tree/passes';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { setTraits } from '../../tree/traits';
import { BuiltInComponent } from '../core/built-in';
import { isSound, refuseProp, refusing } from '../core/refuse';
import { Resource } from '../core/resource';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { CERT_MANAGER_API as apiVersion } from './certificates';
import { contextOf } from './context';
import { chooseController } from './controller';

export interface AcmeOptions {
  /** @default - an account with no contact */
  readonly email?: string;
  /** @default - Let's Encrypt, in production */
  readonly server?: string;
  /**
   * cert-manager's `dns01` solver, such as `{ route53: { region: 'eu-west-1' } }`. Wildcard hosts need it.
   * @default - HTTP-01, through the cluster's ingress controller
   */
  readonly dns01?: Readonly<Record<string, unknown>>;
}

export interface IssuerProps extends CommonProps {
  /** Get certificates from an ACME server. Set this or `ca`. */
  readonly acme?: AcmeOptions;
  /** Sign with a private CA: `true` has cert-manager make one, and `secret` names an existing key pair. */
  readonly ca?: true | { readonly secret: string };
  /**
   * Where cert-manager looks for the Secrets of ClusterIssuers.
   * @default 'cert-manager'
   */
  readonly namespace?: string;
}

const SHAPE: is.Shape<IssuerProps> = {
  ...COMMON_PROPS,
  acme: is.objectOf<AcmeOptions>({
    email: is.textThat('an e-mail address', (email) => /^[^\s@]+@[^\s@]+$/.test(email)),
    server: is.textThat("an ACME directory's https URL", (url) => /^https:\/\/[^\s@]+$/.test(url)),
    dns01: is.fields,
  }),
  ca: is.either(is.oneOf([true]), is.objectOf<{ secret: string }>({ secret: is.required(is.objectName) })),
};

const LETS_ENCRYPT = 'https://acme-v02.api.letsencrypt.org/directory';
const TEN_YEARS = '87600h0m0s';

/**
 * A cert-manager ClusterIssuer. It comes after cert-manager, and before the routes whose `tls.issuer` names it.
 * @example
 * const cluster = new Cluster(platform, 'prod', { flavor: 'k3s', tls: { issuer: 'letsencrypt' } });
 * new Issuer(cluster, 'letsencrypt', { acme: { email: 'ops@example.com' } });
 */
export class Issuer extends BuiltInComponent<IssuerProps> {
  constructor(scope: Construct, id: string, props: IssuerProps) {
    super(scope, id, { ...props, namespace: props?.namespace ?? 'cert-manager' }, SHAPE);
    const { acme, ca } = this.props;
    declare(this, NEEDS_CERT_MANAGER, true);
    if (acme && !ca) this.useAcme(acme);
    else if (ca && !acme)
      this.write(this.name, { ca: { secretName: ca === true ? this.makeCa() : this.assumeCa(ca.secret) } });
    else if (isSound(this)) {
      refuseProp(this, `it has ${ca ? 'both acme and' : 'neither acme nor'} ca`, 'set one of the two');
    }
  }

  private write(name: string, spec: Fields): Resource {
    const issuer = new Resource(this, name, { apiVersion, kind: 'ClusterIssuer', metadata: { name }, spec });
    setTraits(issuer, { clusterScoped: true });
    return issuer;
  }

  private useAcme({ email, server = LETS_ENCRYPT, dns01 }: AcmeOptions): void {
    const solvers: Fields[] = dns01 ? [{ dns01 }] : [];
    this.write(this.name, {
      acme: { email, server, privateKeySecretRef: { name: shorten(`${this.name}-account`) }, solvers },
    });
    if (dns01) return;
    const context = contextOf(this);
    inPass('link', this, () => {
      const controller = chooseController(context, this);
      if (!controller) return;
      const http01 = controller.driver.http01?.(controller);
      if (http01) solvers.push({ http01 });
      else refusing(this, 'route-protection')(`${controller.name} cannot answer HTTP-01 challenges`, 'set acme.dns01');
      if (controller.gateway)
        context.assume('cert-manager', 'It has Gateway API support turned on, to answer HTTP-01 challenges.');
    });
  }

  private makeCa(): string {
    const selfSigned = this.write(shorten(`${this.name}-self-signed`), { selfSigned: {} });
    const secretName = shorten(`${this.name}-ca`);
    const spec = {
      isCA: true,
      commonName: this.name,
      secretName,
      duration: TEN_YEARS,
      // A new key on renewal would end the trust of every client.
      privateKey: { algorithm: 'ECDSA', size: 256, rotationPolicy: 'Never' },
      issuerRef: { group: 'cert-manager.io', kind: 'ClusterIssuer', name: selfSigned.name },
    };
    const metadata = { name: secretName, namespace: this.namespace };
    new Resource(this, secretName, { apiVersion, kind: 'Certificate', metadata, spec });
    const get = ['kubectl', 'get', 'secret', secretName, '--namespace', this.namespace!];
    declare(this, MANUAL_STEPS, {
      when: 'after',
      title: `Trust the CA ${this.name}`,
      text: 'Clients must trust its certificate, and so must nodes that pull from a registry it signs for. This prints it in base64:',
      commands: [[...get, '--output', 'jsonpath={.data.tls\\.crt}']],
    });
    return secretName;
  }

  private assumeCa(secret: string): string {
    declare(this, EXISTING, { kind: 'Secret', name: secret, namespace: this.namespace });
    const text = `The Secret ${inlineCode(`${this.namespace}/${secret}`)} holds the CA's key pair.`;
    declare(this, MANUAL_STEPS, { when: 'assumed', title: 'Private CA', text });
    return secret;
  }
}
