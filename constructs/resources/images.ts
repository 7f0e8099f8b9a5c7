import { DEFAULT_KUBE_VERSION } from '../../synth/check/settings';
import { parseImage } from '../../synth/images/reference';
import * as is from '../../synth/props';

/** The musl build is linked statically, so its one file also runs in another image. */
export const SHELL_IMAGE = 'busybox:1.37.0-musl';

export const IMAGE = is.textThat("an image such as 'example.com/team/app:1.0'", (image) => Boolean(parseImage(image)));

const OLDEST_KUBECTL_IMAGE = 28;

/** The kubectl nearest to a version of Kubernetes, of those that are published as images. */
export function kubectlImage(kubeVersion = DEFAULT_KUBE_VERSION): string {
  return `registry.k8s.io/kubectl:v1.${Math.max(OLDEST_KUBECTL_IMAGE, Number(kubeVersion.split('.')[1]))}.0`;
}
