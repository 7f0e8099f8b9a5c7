import { expect, test } from 'vitest';
import { kubectlImage } from '#lib/constructs/resources/images';

test.each([
  ['1.25', 'v1.28.0'],
  ['1.33.4', 'v1.33.0'],
])('Kubernetes %s gets a kubectl image that is published', (kubeVersion, tag) => {
  expect(kubectlImage(kubeVersion)).toBe(`registry.k8s.io/kubectl:${tag}`);
});
