// Vitest's global set-up for each project that needs a build. The first one builds for all of them.
import build from '../../dev/build.mjs';

export default function setup(project) {
  const root = project.vitest.getRootProject();
  return root.getProvidedContext().dist ? undefined : build(root);
}
