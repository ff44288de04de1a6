import { type cdk8s, github } from 'projen';

const { JobPermission } = github.workflows;
const { WorkflowSteps } = github;

/** Publishes template/ after each release of the library, with the same version: new repos depend on that one. */
export function publishTemplate(project: cdk8s.ConstructLibraryCdk8s): void {
  project.release?.addJobs({
    release_template: {
      name: 'Publish the template to npm',
      needs: ['release', 'release_npm'],
      runsOn: ['ubuntu-latest'],
      permissions: { contents: JobPermission.READ, idToken: JobPermission.WRITE },
      steps: [
        WorkflowSteps.checkout(),
        ...project.renderWorkflowSetup(),
        WorkflowSteps.downloadArtifact({
          with: { artifactIds: ['${{ needs.release.outputs.artifact_id }}'], path: 'dist' },
        }),
        {
          name: 'Pack',
          workingDirectory: 'template',
          run: [
            'npm pkg set version="$(cat ../dist/version.txt)"',
            'mkdir ../dist/template',
            'npm pack --pack-destination ../dist/template',
          ].join('\n'),
        },
        {
          name: 'Release',
          run: 'npx -p publib@latest publib-npm dist/template',
          env: {
            NPM_CONFIG_PROVENANCE: 'true',
            NPM_TOKEN: '${{ secrets.NPM_TOKEN }}',
            PUBLIB_DRYRUN: '${{ inputs.dry_run }}',
          },
        },
      ],
    },
  });
}
