name: suitelab
description: Checks that a pull request weakened no test, and lists the mutants that survive on its lines.
inputs:
  since:
    description: The revision to compare with. The default is the base branch of the pull request.
    default: origin/${{ github.base_ref }}
  accept:
    description: The tests whose losses have been reviewed, as Class or Class#method, with blanks between.
    default: ""
  fail-under:
    description: The least mutation score of the changed lines, in percent.
    default: "0"
  working-directory:
    description: The folder of the Maven or Gradle project.
    default: .
  archive:
    description: The address of suitelab's archive. The default is that of the release at which you use this action.
    default: ""
runs:
  using: composite
  steps:
    - name: Install suitelab
      shell: bash
      env:
        ARCHIVE: ${{ inputs.archive }}
        REPOSITORY: ${{ github.action_repository }}
        TAG: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/install"'
    - name: Keep the tools and the store
      uses: actions/cache@v4
      with:
        path: |
          ${{ runner.temp }}/suitelab-home/tools
          ${{ runner.temp }}/suitelab-home/store
        key: suitelab-${{ env.SUITELAB_VERSION }}-${{ github.sha }}
        restore-keys: suitelab-${{ env.SUITELAB_VERSION }}-
    - name: Verify the tests and mutate the changed lines
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        ACCEPT: ${{ inputs.accept }}
        FAIL_UNDER: ${{ inputs.fail-under }}
      run: '"$GITHUB_ACTION_PATH/check"'
