import type { Construct } from 'constructs';
import type { Fields } from '../../base/manifest';
import { isDnsSubdomain } from '../../base/names';
import * as is from '../../tree/props';
import { BuiltInComponent } from '../core/built-in';
import { refuseProp } from '../core/refuse';
import { Resource } from '../core/resource';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { majorName, sanitize, TINY_API, TINY_NAMING, TINY_PREFIX, type TinyNaming } from './naming';

export interface TinyNodePort {
  readonly port: string;
  /** The port of another node whose messages these settings are for. */
  readonly from?: string;
  /** Data, written as JSON in base64. */
  readonly schema?: unknown;
  /** Likewise. */
  readonly configuration?: unknown;
}

export interface TinyNodeEdge {
  readonly id: string;
  readonly port: string;
  readonly to: string;
  /** Today's CRD requires it, and that of 2024 does not know it. */
  readonly flowID?: string;
}

export interface TinyExampleNode {
  readonly component: string;
  /** @default - none */
  readonly ports?: readonly TinyNodePort[];
  /** @default - none */
  readonly edges?: readonly TinyNodeEdge[];
}

export interface TinyModuleProps extends CommonProps {
  /** The module's name, which is also its image's, such as `acme/http`. */
  readonly module: string;
  readonly version: string;
  /** The scheme that the module's release uses. With the other, it would not find its objects. */
  readonly naming: TinyNaming;
  /**
   * A node in the editor's palette for each component. Only `original` has them.
   * @default - none
   */
  readonly exampleNodes?: readonly (string | TinyExampleNode)[];
}

const EXAMPLE_NODE = is.objectOf<TinyExampleNode>({
  component: is.required(is.text),
  ports: is.listOf(
    is.objectOf<TinyNodePort>({
      port: is.required(is.text),
      from: is.text,
      schema: is.anything,
      configuration: is.anything,
    }),
  ),
  edges: is.listOf(
    is.objectOf<TinyNodeEdge>({
      id: is.required(is.text),
      port: is.required(is.text),
      to: is.required(is.text),
      flowID: is.text,
    }),
  ),
});

const SHAPE: is.Shape<TinyModuleProps> = {
  ...COMMON_PROPS,
  module: is.required(
    is.textThat("an image's name with no tag, such as 'acme/http'", (name) => /^[^\s@]+$/.test(name)),
  ),
  version: is.required(is.textThat("an image's tag, such as '1.4.2'", (tag) => /^\w[\w.-]{0,127}$/.test(tag))),
  naming: is.required(TINY_NAMING),
  exampleNodes: is.listOf(is.either(is.text, EXAMPLE_NODE)),
};

const PALETTE_FLOW = '00000000';

export function jsonBytes(value: unknown): string | undefined {
  return value === undefined ? undefined : Buffer.from(JSON.stringify(value)).toString('base64');
}

/**
 * Registers a Tiny Systems module, and its example nodes.
 * @example
 * new TinyModule(cluster, 'http', { module: 'acme/http', version: '1.4.2', naming: 'current' });
 */
export class TinyModule extends BuiltInComponent<TinyModuleProps> {
  /** The module's name with its major version, such as `acme-http-v1`. */
  readonly major: string;

  constructor(scope: Construct, id: string, props: TinyModuleProps) {
    super(scope, id, props, SHAPE);
    const { module = this.name, version = '0.0.0', naming, exampleNodes = [] } = this.props;
    this.major = majorName(module, version, naming ?? 'current');
    if (!naming) return;
    const name = naming === 'original' ? this.major : sanitize(module, naming);
    this.add('TinyModule', name, { image: `${module}:${version}` });
    if (exampleNodes.length === 0) return;
    if (naming !== 'original') {
      refuseProp(
        this,
        "exampleNodes is set, but with naming 'current' a module lists its components itself",
        'remove exampleNodes',
      );
    } else if (this.major.length > 63 || !/^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i.test(version)) {
      refuseProp(
        this,
        `${this.major} and ${version} must each do as a label's value`,
        'keep each to 63 characters, with a letter or digit at both ends',
      );
    } else {
      for (const node of exampleNodes) this.addExample(typeof node === 'string' ? { component: node } : node, version);
    }
  }

  /** The name of a component's example node. */
  exampleNodeName(component: string): string {
    return `${PALETTE_FLOW}.${this.major}.${sanitize(component, 'original')}`;
  }

  private addExample({ component, ports, edges }: TinyExampleNode, version: string): void {
    const spec = {
      module: this.major,
      component: sanitize(component, 'original'),
      ports: ports?.map((port) => ({
        ...port,
        schema: jsonBytes(port.schema),
        configuration: jsonBytes(port.configuration),
      })),
      edges,
    };
    this.add('TinyNode', this.exampleNodeName(component), spec, {
      // The empty flow marks a node of the palette.
      [`${TINY_PREFIX}flow-id`]: '',
      [`${TINY_PREFIX}module-version-major`]: this.major,
      [`${TINY_PREFIX}module-version`]: version,
    });
  }

  private add(kind: string, name: string, spec: Fields, labels?: Record<string, string>): void {
    if (!isDnsSubdomain(name)) {
      refuseProp(
        this,
        `the ${kind} would be named '${name}', which is not valid`,
        'start and end module and component names with a letter or digit',
      );
    } else if (this.node.tryFindChild(name)) {
      refuseProp(this, `two example nodes would be named ${name}`, 'list each component once');
    } else {
      new Resource(this, name, {
        apiVersion: TINY_API,
        kind,
        metadata: { name, namespace: this.namespace, labels },
        spec,
      });
    }
  }
}
