import { ApiObject, type ApiObjectMetadata, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { brand } from '../../base/brand';
import type { Fields, Manifest } from '../../base/manifest';
import { renderMetadata } from '../../tree/cdk8s-internals';
import { plainCopy } from '../../tree/plain-data';

/** An object as plain data, which arrives as given. cdk8s's own rendering would drop its nulls. */
export class Resource extends ApiObject {
  /** All but apiVersion, kind and metadata. Its owner may change it until synthesis. */
  readonly body: Fields;
  private readonly jsonPatches: JsonPatch[] = [];

  constructor(scope: Construct, id: string, { apiVersion, kind, metadata, ...body }: Manifest) {
    super(scope, id, { apiVersion, kind, metadata: metadata as ApiObjectMetadata });
    this.body = body;
  }

  override addJsonPatch(...patches: JsonPatch[]): void {
    this.jsonPatches.push(...patches);
  }

  override toJson(): Manifest {
    const { apiVersion, kind } = this;
    const manifest = { apiVersion, kind, metadata: renderMetadata(this), ...plainCopy(this.body) };
    return this.jsonPatches.length > 0 ? JsonPatch.apply(manifest, ...this.jsonPatches) : manifest;
  }
}

brand(Resource, 'Resource');
