import { describe, test } from 'vitest'
import { requireSandbox } from '../sandbox/support.ts'
import { requireProgram } from '../support/programs.ts'
import * as made from './repositories.ts'
import { compare, type Sequence } from './twins.ts'

type Row = [name: string, steps: string[], more?: Partial<Sequence>]

function table(title: string, shared: Omit<Sequence, 'steps'>, rows: Row[]) {
  describe(title, () => {
    test.for(rows)('%s', async ([, steps, more], context) => {
      requireSandbox(context)
      const sequence = { ...shared, steps, ...more }
      if (sequence.setUp.includes('git lfs')) requireProgram(context, 'git-lfs')
      await compare(sequence)
    })
  })
}

const COMMIT = 'git add -A && git commit -qm Work'
const OUTSIDE = /outside the workspace.*--add-dir \S+\/code\/app/s

table('at the root, with agent files tracked', { setUp: made.PLAIN }, [
  ['commit and amend', [`echo x >> a.js && ${COMMIT}`, 'git commit -q --amend -m Better']],
  ['switch, and commit there', ['git switch other', `echo x >> a.js && git commit -qam Work`]],
  ['checkout there and back', ['git checkout -q other', 'git checkout -q -']],
  ['a detached HEAD', ['git checkout -q v1', 'git switch -c fix']],
  ['rebase', ['git switch -q other', 'git rebase main']],
  ['rebase with autosquash', ['echo x >> a.js && git commit -qa --fixup HEAD', 'git rebase -i --autosquash v1']],
  ['a clean merge of two edits to AGENTS.md', ['git merge other']],
  ['a squashed merge', ['git merge --squash other && git commit -qm Squashed']],
  ['cherry-pick, then revert', ['git cherry-pick other', 'git revert --no-edit HEAD']],
  ['reset, hard and soft', ['git reset -q --hard other', 'git reset -q --soft v1']],
  ['restore from another branch', ['git restore --source other -- .']],
  ['checkout of paths', ['git checkout other -- .claude AGENTS.md']],
  ['mv of a folder with instructions', [`git mv packages/b packages/c && ${COMMIT}`]],
  ['rm of agent files', [`git rm -rq .claude .mcp.json packages/b && ${COMMIT}`]],
  [
    'branches are renamed and deleted',
    ['git branch -m other renamed', 'git branch -D topic', 'git branch -c renamed copy'],
  ],
  ['tags and notes', ['git tag -a v2 -m Two && git tag -d v1', 'git notes add -m Note']],
  [
    'format-patch and am',
    ['git format-patch -q -1 other -o /tmp/p$PPID && git am -3 /tmp/p$PPID/* && rm -r /tmp/p$PPID'],
  ],
  ['apply', ['git diff v1 other | git apply --3way']],
  [
    'bisect',
    ['git merge -q other', 'git bisect start HEAD v1 && git bisect run grep -q 8 AGENTS.md', 'git bisect reset'],
  ],
  ['gc and pack-refs', ['git gc -q --prune=now', 'git pack-refs --all && git fsck', 'git switch -q other']],
  [
    'a worktree inside',
    ['git worktree add -q tree other', `cd tree && echo x >> a.js && ${COMMIT}; cd ..`, 'git worktree remove tree'],
  ],
  ['a clone inside', ['git clone -q . copy && git -C copy switch -q other', 'git -C copy config user.name Grace']],
  ['sparse-checkout', ['git sparse-checkout set packages/a', 'git switch -q other', 'git sparse-checkout add docs']],
  ['sparse-checkout, on and off', ['git sparse-checkout set --no-cone "/*.js"', 'git sparse-checkout disable']],
  [
    'remotes',
    [
      'git remote add up https://example.com/a.git',
      'git remote rename up fork',
      'git remote add b ../b && git remote remove b',
    ],
  ],
  [
    'ordinary config',
    [
      'git config user.name Grace && git config pull.rebase true',
      'git config alias.st "status -s" && git st',
      'git config --unset pull.rebase',
    ],
  ],
  ['init again', ['git init -q']],
  ['an orphan branch', ['git switch -q --orphan pages', `echo x > index.html && ${COMMIT}`]],
  ['archive and bundle', ['git archive -o out.tar HEAD && git bundle create -q out.bundle main']],
  [
    'beside a running server',
    ['sleep 20 >/dev/null 2>&1 &', 'git switch -qc new --track other', 'git remote add up ../up', 'git merge -q main'],
  ],
  [
    'a worktree outside',
    ['git worktree add ../wt'],
    { refused: /code\/wt is outside the workspace.*--add-dir \S+\/code/ },
  ],
  ['an archive outside', ['tar czf ../backup.tgz docs'], { refused: /backup.tgz is read-only.*--add-dir \S+\/code / }],
  ['a clone outside', ['git clone -q . ../copy'], { refused: /--add-dir \S+\/code / }],
  [
    'a hooks folder',
    ['git config core.hooksPath .husky && git commit -q --allow-empty -m Work'],
    { refused: /core\.hookspath.*--allow 'write\(\.git\/config\)'/ },
  ],
  ['an alias for a program', ['git config alias.hi "!echo hi"'], { refused: /alias\.hi.*--allow/ }],
  ['a hook', ['cp a.js .git/hooks/pre-commit'], { refused: /\.git\/hooks\/pre-commit is protected/ }],
  [
    'the global config',
    ['git config --global user.name Grace'],
    { refused: /global git config is read-only.*escalate/ },
  ],
  ['a hooks folder, once granted', ['git config core.hooksPath .husky'], { flags: ['--allow', 'write(.git/config)'] }],
])

table('with uncommitted work', { setUp: made.DIRTY }, [
  ['stash and pop', ['git stash', 'git stash pop']],
  ['stash with untracked files, across a switch', ['git stash -u', 'git switch -q topic', 'git stash pop']],
  ['stash branch', ['git stash -q && git stash branch saved']],
  ['rebase with autostash', ['git rebase --autostash other']],
  ['clean and restore', ['git clean -fdxq', 'git restore .']],
  ['a switch that git refuses', ['git switch other'], { codes: [1] }],
])

table('with a conflict in AGENTS.md', { setUp: made.CONFLICT }, [
  ['merge, and abort', ['git merge rival', 'git merge --abort'], { codes: [1, 0] }],
  ['merge, and resolve', ['git merge rival', `git checkout --theirs AGENTS.md && ${COMMIT}`], { codes: [1, 0] }],
  [
    'rebase, and go on',
    ['git rebase rival', 'git checkout --theirs . && git add -A && git rebase --continue'],
    { codes: [1, 0] },
  ],
  ['rebase, and abort', ['git rebase rival', 'git rebase --abort'], { codes: [1, 0] }],
  ['cherry-pick, left as it is', ['git cherry-pick rival'], { codes: [1] }],
])

table('with a remote', { setUp: made.WITH_REMOTE }, [
  ['pull', ['git pull -q']],
  ['pull with rebase, and push', [`echo x >> a.js && ${COMMIT}`, 'git pull -q --rebase', 'git push -q']],
  ['a branch that only the remote has', ['git fetch -q --prune', 'git switch other']],
  ['push of a new branch', [`git switch -qc new && echo x >> a.js && ${COMMIT}`, 'git push -qu origin new']],
  ['pull, from a subfolder', ['git pull -q'], { from: 'packages/a', refused: /--add-dir \S+\/code\/app/ }],
])

table('from a subfolder', { setUp: made.PLAIN, from: 'packages/a' }, [
  ['commit', [`echo x >> index.js && ${COMMIT}`]],
  [
    'a branch, and its merge',
    [`git switch -qc new && echo x >> index.js && ${COMMIT}`, 'git switch -q main && git merge -q new'],
  ],
  ['a branch that differs only here', ['git checkout -q topic', 'git reset -q --hard main']],
  ['stash and pop', ['echo x >> index.js && git stash -q', 'git stash pop -q']],
  ['cherry-pick', ['git cherry-pick topic']],
  ['paths of a branch that differs elsewhere', ['git checkout other -- .', 'git restore --staged --worktree .']],
  ['config and remotes', ['git remote add up https://example.com/a.git && git config pull.ff only']],
  ['a branch that differs elsewhere', ['echo x > new.js; git checkout other'], { refused: OUTSIDE }],
  ['a merge that reaches elsewhere', ['git merge other'], { refused: OUTSIDE }],
  ['a rebase that reaches elsewhere', ['git rebase other'], { refused: OUTSIDE }],
  ['a reset that reaches elsewhere', ['git reset --hard v1'], { refused: OUTSIDE }],
  ['a stash that reaches elsewhere', ['git stash'], { setUp: made.DIRTY, refused: OUTSIDE }],
  [
    'the same from a script',
    ['echo "git switch \\$1" | sh -s other'],
    { refused: /nothing changed.*--add-dir \S+\/code\/app/s },
  ],
  ['the same through an alias', ['git co other'], { setUp: made.WITH_GLOBAL_CONFIG, refused: OUTSIDE }],
  ['the same by its full path', ['/usr/bin/git checkout other'], { refused: OUTSIDE }],
  ['the same in a login shell', ["bash -lc 'git checkout other'"], { refused: OUTSIDE }],
  ['a move to elsewhere', ['git mv index.js ../b/moved.js'], { refused: OUTSIDE }],
  ['a tree read into the working tree', ['git read-tree -mu other'], { refused: OUTSIDE }],
  [
    'a patch applied at the top',
    ['git -C ../.. apply .git/other.patch'],
    {
      setUp: `${made.PLAIN}\ngit diff v1 other -- packages > other.patch; mv other.patch .git`,
      refused: /nothing changed|outside the workspace/,
    },
  ],
  ['the same after a yes', ['git checkout -q other', 'git rebase -q main'], { flags: ['--approve-all'] }],
  ['the same with the top added', ['git checkout -q other'], { flags: ['--add-dir', '../..'] }],
])

table('in a linked worktree', { setUp: made.LINKED, from: '../linked' }, [
  ['commit, merge and stash', [`echo x >> a.js && ${COMMIT}`, 'git merge -q other', 'echo y >> a.js && git stash -q']],
  ['switch and rebase', ['git switch -q other', 'git rebase -q main']],
  ['tracking and sparse-checkout', ['git branch -qu main', 'git sparse-checkout set docs']],
  ['a branch that is checked out elsewhere', ['git switch main'], { codes: [128] }],
  ['commit, from its subfolder', [`echo x >> index.js && ${COMMIT}`], { from: '../linked/packages/a' }],
  ['prune, from the main one', ['git worktree prune && git gc -q'], { from: '.' }],
  [
    'its removal, from the main one',
    ['git worktree remove --force ../linked'],
    { from: '.', refused: /outside the workspace/ },
  ],
])

table('with a submodule', { setUp: made.WITH_SUBMODULE }, [
  ['add', ['git submodule add -q ./remotes/library lib && git commit -qm Library'], { setUp: made.BESIDE_LIBRARY }],
  ['update --init', ['git submodule update -q --init --recursive'], { setUp: made.SUBMODULE_NOT_FETCHED }],
  [
    'work inside it',
    [`git -C vendor/library switch -q old && ${COMMIT}`, 'git checkout -q HEAD~ && git submodule update -q'],
  ],
  ['foreach and sync', ['git submodule foreach -q git switch -qc work', 'git submodule sync -q']],
  ['mv', [`git mv vendor/library lib && ${COMMIT}`]],
  [
    'removal',
    ['git submodule deinit -q -f vendor/library && git rm -q vendor/library && rm -rf .git/modules/vendor', COMMIT],
  ],
  [
    'a switch that takes it along',
    ['git switch -q --recurse-submodules other', 'git switch -q --recurse-submodules main'],
  ],
  [
    'started inside it',
    ['git switch -q old', `echo x > x && ${COMMIT}`, 'git rebase -q main'],
    { from: 'vendor/library' },
  ],
])

table('with no commits yet', { setUp: 'git init -q; echo Rules. > AGENTS.md' }, [
  ['the first commit', ['git status --short', COMMIT, 'git branch -M trunk']],
  [
    'a remote, before any commit',
    ['git remote add origin https://example.com/a.git', 'git add -A && git rm -q --cached AGENTS.md'],
  ],
  [
    'with no repository either',
    ['git init -q', COMMIT, 'git config user.name Grace && git switch -qc next'],
    { setUp: 'echo Rules. > AGENTS.md' },
  ],
])

table('with LFS', { setUp: made.WITH_LFS }, [
  ['commit of a binary', [`seq 3000 > new.bin && ${COMMIT}`]],
  ['switch', ['git switch -q data']],
  [
    'track, stash and merge',
    [`git lfs track "*.png" && seq 9 > a.png && ${COMMIT}`, 'seq 5 > data.bin && git stash -q', 'git merge -q data'],
  ],
  [
    'the first use installs its hooks',
    [`seq 9 > a.bin && ${COMMIT}`, 'test -x .git/hooks/pre-push'],
    { setUp: made.BEFORE_LFS },
  ],
  ['install again', ['git lfs install && git lfs ls-files']],
  ['in a new repository', [`git init -q new && cd new && git lfs track "*.bin" && seq 9 > a.bin && ${COMMIT}`]],
])

table('with a global config', { setUp: made.WITH_GLOBAL_CONFIG }, [
  ['a hook refuses a commit', [`echo FORBIDDEN >> a.js && ${COMMIT}`], { codes: [1] }],
  ['a linked hook edits the message', [`echo x >> a.js && ${COMMIT}`]],
  ['a merge driver', ['git merge rival']],
  [
    'a filter, the ignore list and included aliases',
    ['echo text > a.up && touch b.tmp && git save', 'git co -q other'],
  ],
  ['a template', ['git init -q new && test -x new/.git/hooks/pre-commit', 'test -x new/.git/hooks/pre-commit']],
])

table('with a config of its own that names files outside', { setUp: made.WITH_OWN_FILES }, [
  ['a linked hook refuses a commit', [`echo FORBIDDEN >> a.js && ${COMMIT}`], { codes: [1] }],
  ['the ignore list and an included identity', [`echo x >> a.js && touch my.secret && ${COMMIT}`]],
  [
    'husky’s hooks, from a linked worktree',
    [`echo x >> a.js && ${COMMIT}`],
    { setUp: made.LINKED_WITH_HUSKY, from: '../linked', codes: [1] },
  ],
  [
    'a script gives a setting the value that it has',
    ['echo \'git config core.hooksPath "$PWD/.husky/_"\' | sh'],
    { setUp: made.LINKED_WITH_HUSKY },
  ],
])

table('with a nested repository', { setUp: made.WITH_NESTED }, [
  ['it is moved', ['mv vendor third-party', 'test -e third-party/copy/.git/hooks/pre-push']],
  ['it is removed', ['git clean -ffdxq']],
  ['it is cloned anew', ['rm -rf vendor/copy && git clone -q "file://$PWD" vendor/copy']],
])

table('with a loaded plugin tracked', { setUp: made.WITH_PLUGIN }, [
  ['a branch that differs in the overlay', ['git switch -q overlay']],
  ['a branch that differs in the plugin', ['git switch plugin'], { refused: /mine\.mjs, which is protected/ }],
  ['the same after a yes', ['git switch -q plugin'], { flags: ['--approve-all'] }],
])
