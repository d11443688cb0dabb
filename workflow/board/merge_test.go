package board

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestDependentTasksSeeEachOthersWork(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	first := p.add("First", "echo hello >hello.txt; git add .; git commit -qm 'by the agent'; echo more >>notes")
	second := p.add("Second", "cp hello.txt copy.txt; rm notes", after(first))
	p.ok(p.Reorder(second, 0))
	p.run()

	p.is(second, Done)
	p.prints("git log --format='%s by %an'; cat copy.txt; git ls-files; git status --porcelain",
		"Second by Test\nFirst by Test\nfirst by Test\nhello\ncopy.txt\nhello.txt")
	p.isTidy()
	diff := must(p.Diff(t.Context(), first))
	if contains(t, diff.Patch, "+hello", "+more"); len(diff.Files) != 2 || diff.Files[1].Path != "notes" || diff.Files[1].Additions != 1 {
		t.Errorf("files: %+v", diff.Files)
	}
}

func TestDirtyCheckoutIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("git config merge.autoStash true; echo staged >>notes; git add notes; echo unstaged >>notes; echo mine >untracked")
	const dirt = "git status --porcelain; cat notes untracked; git show :notes; git stash list"
	before := p.sh(dirt)
	apart, overlapping := p.add("Apart", "echo new >new"), p.add("Overlapping", "echo theirs >notes")
	p.run()

	p.is(apart, Done)
	p.is(overlapping, Failed, "cannot merge into main", "notes", "osf/"+overlapping)
	p.prints(dirt, before)
	p.prints("cat new; git show osf/"+overlapping+":notes", "new\ntheirs")

	p.sh("git checkout -q HEAD notes")
	p.repair(overlapping, Retry)
	p.is(overlapping, Done)
	p.prints("cat notes untracked", "theirs\nmine")
	if turns := len(p.turnsOf(coderRole)); turns != 2 {
		t.Errorf("the coders took %d turns; a retry of the merge needs none", turns)
	}
}

func TestMergeOverwritesNoIgnoredFile(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("echo .env >.gitignore; git add .; git commit -qm ignore; echo secret >.env")
	id := p.add("Task", "test ! -e .env; echo example >.env; git add -f .env")
	p.run()
	p.is(id, Failed, ".env")
	p.prints("cat .env", "secret")
}

func TestTargetThatMovesMeanwhile(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ move, log, files string }{
		"forward":   {"echo u >user; git add user; git commit -qm user", "Task\nuser\nsecond\nfirst", "new\nnotes\nsecond\nuser"},
		"rewritten": {"git reset -q --hard HEAD^", "Task\nfirst", "new\nnotes"},
		"left":      {"git checkout -qb other", "Task\nsecond\nfirst", "new\nnotes\nsecond"},
		"elsewhere": {"git checkout -qb other; git worktree add -q .git/linked main", "Task\nsecond\nfirst", "new\nnotes\nsecond"},
		"same work": {"echo new >new; git add new; git commit -qm user", "user\nsecond\nfirst", "new\nnotes\nsecond"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.sh("echo 2 >second; git add .; git commit -qm second")
			id, g := p.add("Task", "echo new >new"), p.holdAfterWork("")
			must(p.Start(t.Context()))
			p.arrival(g)
			p.sh(c.move)
			close(g.open)
			p.wait()

			p.is(id, Done)
			p.prints("git log --format=%s main", c.log)
			p.prints("git ls-tree --name-only main", c.files)
			p.prints("git status --porcelain; git branch --list 'osf/*'; test ! -d .git/linked || git -C .git/linked status --porcelain", "")
		})
	}
}

func TestTargetThatIsBeingRebasedIsNotMoved(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.add("Task", "echo new >new", `"branch":"main"`)
	p.sh("git commit -q --allow-empty -m second; git rebase -q --exec false HEAD^ || true")
	p.run()
	p.is(id, Failed, "being rebased")
	p.prints("git log --format=%s main", "second\nfirst")
}

// conflicted runs a task while the user commits a change to the same file.
func conflicted(t *testing.T, usersChange string, resolve func(turn) (string, error)) (*project, string) {
	t.Helper()
	p := newProject(t)
	id := p.add("Task", "echo task >notes; echo new >new")
	p.act(func(t turn) (string, error) {
		if t.has("<conflicts>\nnotes\n") {
			return resolve(t)
		}
		if t.Role == coderRole {
			must(sh(p.dir, usersChange+"; git commit -qam user"))
		}
		return t.obey()
	})
	p.run()
	return p, id
}

func TestAgentResolvesAConflict(t *testing.T) {
	t.Parallel()
	p, id := conflicted(t, "echo user >notes", func(t turn) (string, error) { return t.run("grep -q '^<<<<<<<' notes; echo both >notes") })
	p.is(id, Done)
	p.prints("cat notes new; git log --format=%s; git status --porcelain", "both\nnew\nTask\nuser\nfirst")
	p.isTidy()
}

func TestUnresolvedConflictIsAbortedAndListed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ change, attempt, says string }{
		"markers left":    {"echo user >notes", "git add notes", "conflicts in notes"},
		"work dropped":    {"echo user >notes", "git reset -q --hard", "conflicts in notes"},
		"deleted file":    {"rm notes", "true", "conflicts in notes"},
		"agent's failure": {"echo user >notes", "echo provider down; false", "provider down"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, id := conflicted(t, c.change, func(t turn) (string, error) { return t.run(c.attempt) })
			task := p.is(id, Failed, c.says)
			p.prints("git log --format=%s; git status --porcelain", "user\nfirst")
			p.prints("cd "+task.WorktreeDir+"; git status --porcelain --branch; cat notes new", "## osf/"+id+"\ntask\nnew")
			if turns := len(p.turnsOf(coderRole)); turns != 2 {
				t.Errorf("the coder took %d turns, want the task and one attempt", turns)
			}

			p.sh("cd " + task.WorktreeDir + "; git rebase main || true; echo by hand >notes; git add notes; GIT_EDITOR=true git rebase --continue")
			p.repair(id, Retry)
			p.is(id, Done)
			p.prints("cat notes new; git log --format=%s", "by hand\nnew\nTask\nuser\nfirst")
		})
	}
}

func TestWithoutAutoCommitTheWorktreeStays(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	first := p.add("First", "echo hello >hello.txt", `"autoCommit":false`, `"review":false`)
	second := p.add("Second", "test ! -e hello.txt; echo bye >bye.txt", after(first))
	p.run()

	task := p.is(first, Done, "will not see its changes")
	p.is(second, Done)
	contains(t, must(p.Diff(t.Context(), first)).Patch, "+hello")
	if cleared := must(p.ClearDone(t.Context())); cleared != (Cleared{Archived: 2}) {
		t.Errorf("cleared %+v", cleared)
	}
	p.prints("git ls-files; git -C "+task.WorktreeDir+" status --porcelain", "bye.txt\nnotes\n?? hello.txt")
}

func TestHarnessConfigIsSeenAndNeverCommitted(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh(`echo old >AGENTS.md; printf '.claude\n.env\n' >.gitignore; git add .; git commit -qm config; echo new >AGENTS.md
		mkdir -p .opencode/agents .agents/skills/s .claude/skills .git/hooks
		echo config >opencode.json; echo agent >.opencode/agents/a.md; echo skill >.agents/skills/s/SKILL.md; echo secret >.env
		ln -s ../../.agents/skills/s .claude/skills/s
		printf '#!/bin/sh\ngit add -A' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	id := p.add("Task", "test ! -e .env; cat opencode.json .opencode/agents/a.md .claude/skills/s/SKILL.md AGENTS.md >seen; git add -Af; git commit -qm all; echo edited >opencode.json")
	p.run()

	p.is(id, Done, "config-edits")
	p.prints("cat seen; git diff --name-only HEAD~1 HEAD", "config\nagent\nskill\nnew\nseen")
	p.prints("cat opencode.json AGENTS.md .osf/state/config-edits/*/opencode.json", "config\nnew\nedited")
	p.isTidy()
}

func TestConfigThatIsCommittedMeanwhileStays(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("echo config >opencode.json")
	id, g := p.add("Task", "echo new >new"), p.holdAfterWork("")
	must(p.Start(t.Context()))
	p.arrival(g)
	p.sh("echo later >opencode.json; git add opencode.json; git commit -qm config")
	close(g.open)
	p.wait()
	if task := p.is(id, Done); task.Notice != "" {
		t.Errorf("notice: %s", task.Notice)
	}
	p.prints("git show HEAD:opencode.json HEAD:new", "later\nnew")
}

func TestCommitHookCanRefuse(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("mkdir .git/hooks; printf '#!/bin/sh\necho lint failed; exit 1' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit")
	id := p.add("Task", "echo new >new")
	p.run()
	p.is(id, Failed, "lint failed")
	p.sh("rm .git/hooks/pre-commit")
	must(p.StartTasks(t.Context(), id))
	p.wait()
	p.prints("cat new", "new")
}

func TestUnmergedWorkOutlivesItsCard(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	reset, deleted := p.add("Reset", "echo a >a; false"), p.add("Deleted", "echo b >b; false")
	nested := p.add("Nested", "git init -q lib; echo c >lib/c")
	p.run()

	p.repair(reset, ResetBacklog)
	p.is(reset, Backlog, "osf/"+reset)
	if !must(p.Delete(t.Context(), deleted)) {
		t.Error("a task that ran was not archived")
	}
	dir := p.is(nested, Failed, "a git repository of its own").WorktreeDir
	p.repair(nested, ResetBacklog)
	p.is(nested, Backlog, "stays")

	must(p.Update(t.Context(), reset, patch(`"prompt":"$ test ! -e a; echo again >again"`)))
	must(p.StartTasks(t.Context(), reset))
	p.wait()
	p.is(reset, Done)
	p.prints("git show osf/"+reset+":a osf/"+deleted+":b; cat again "+dir+"/lib/c", "a\nb\nagain\nc")
}

func TestWorktreeThatWasDeletedOrMovedIsMended(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.act(func(t turn) (string, error) { return t.run("echo half >half; false") })
	gone, moved := p.add("Gone", "echo a >a"), p.add("Moved", "test -e half")
	p.run()
	p.sh("rm -rf " + p.is(gone, Failed).WorktreeDir)
	p.Close()
	dir := filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "a new place")
	p.sh("mv " + p.dir + " '" + dir + "'")
	p.dir, p.Board = dir, p.open(dir)

	p.act(turn.obey)
	must(p.StartTasks(t.Context(), gone, moved))
	p.wait()
	p.is(moved, Done)
	p.prints("cat a half", "a\nhalf")
	p.isTidy()
}

func TestProjectBelowTheTopOfItsRepository(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("mkdir app; echo x >app/x; git add .; git commit -qm app; echo config >app/opencode.json; git config --remove-section user; git config user.useConfigOnly true")
	p.Board = p.open(filepath.Join(p.dir, "app"))
	id := p.add("Task", "cat x opencode.json >y")
	p.run()
	p.is(id, Done)
	p.prints("cat app/y; git ls-files", "x\nconfig\napp/x\napp/y\nnotes")
}

func TestStartNeedsACommitAndATaskItsBranch(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.add("Task", "echo new >new", `"branch":"release"`)
	p.run()
	p.is(id, Failed, `no branch "release"`)

	p.sh("git branch release; git checkout -q --orphan empty")
	if _, err := p.StartTasks(t.Context(), id); !errors.Is(err, ErrInvalid) {
		t.Errorf("start without a commit: %v", err)
	}
	p.sh("git checkout -q main")
	p.repair(id, Retry)
	p.prints("git show release:new; git ls-files", "new\nnotes")
}

func TestWorkInASubmoduleKeepsItsWorktree(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const git = "git -c protocol.file.allow=always "
	p.sh(git + "submodule -q add " + newProject(t).dir + " lib; git commit -qm submodule")
	p.configure(`"command":"` + git + `submodule -q update --init"`)
	outside, inside := p.add("Outside", "cp lib/notes copy"), p.add("Inside", "echo work >lib/new; echo >other")
	p.run()
	if task := p.is(outside, Done); task.WorktreeDir != "" {
		t.Errorf("a clean submodule kept its worktree: %s", task.Notice)
	}
	p.prints("cat copy "+p.is(inside, Done, "a submodule holds work").WorktreeDir+"/lib/new", "one\nwork")
}

func TestOddFilesAreMergedAsTheyAre(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.add("# --amend $(false)", `rm notes; mkdir notes; echo a >notes/-rf; echo b >'*é :x'; ln -s notes link; printf '\0\1' >bin; chmod +x bin`)
	p.run()
	p.is(id, Done)
	p.prints("test -x bin; test -L link; cat link/-rf '*é :x'; git log -1 --format=%s; git status --porcelain", "a\nb\n# --amend $(false)")
	if files := must(p.Diff(t.Context(), id)).Files; len(files) != 5 || files[0].Path != "*é :x" {
		t.Errorf("%+v", files)
	}
}

func TestTaskBranchThatTheUserCheckedOutIsLeftAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.add("Task", "echo new >new; git add new; git commit -qm agent; false")
	p.run()
	p.sh("git worktree remove " + p.is(id, Failed).WorktreeDir + "; git checkout -q osf/" + id)
	p.repair(id, Retry)
	p.is(id, Failed, "is checked out in")
	p.repair(id, ResetBacklog)
	p.prints("git status --porcelain --branch; git log --format=%s", "## osf/"+id+"\nagent\nfirst")
}

func TestUnfinishedRebaseIsNotMergedAndLosesNoCommit(t *testing.T) {
	t.Parallel()
	p, id := conflicted(t, "echo user >notes", func(turn) (string, error) { return "I cannot.", nil })
	dir, commit := p.is(id, Failed).WorktreeDir, p.sh("git rev-parse osf/"+id)
	p.sh("git -C " + dir + " rebase main || true")
	p.repair(id, Retry)
	p.is(id, Failed, "unresolved conflicts in notes")
	p.prints("cat notes", "user")

	p.repair(id, ResetBacklog)
	contains(t, p.sh("git for-each-ref"), commit)
}

func TestCommitsOnABranchThatTheWorktreeLeftAreKept(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.add("Task", "echo new >new; git add new; git commit -qm agent; git checkout -q --detach main; false")
	p.run()
	p.repair(id, ResetBacklog)
	p.isTidy()
	p.prints("git for-each-ref --format='%(subject)' refs/osf/kept", "agent")
}

func TestWorktreeThatBecameARepositoryIsLeftAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.add("Task", "rm .git; git init -q; echo new >new; git add .", `"review":false`)
	p.run()
	dir := p.is(id, Failed).WorktreeDir
	p.repair(id, ResetBacklog)
	p.is(id, Backlog, "a repository of its own")
	p.prints("cat "+dir+"/new", "new")
}

func TestConfigIsNotLentThroughALink(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("mkdir .claude; echo mine >.claude/settings.json")
	id := p.add("Task", "rm -r .claude; ln -s "+p.dir+"/.claude .claude; false")
	p.run()
	p.repair(id, Retry)
	p.prints("cat .claude/settings.json", "mine")
}

func TestCommitRunsTheUsersHooksAndNotTheAgents(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh(`mkdir hooks; printf '#!/bin/sh\necho user >>%s/.git/ran\n' "$PWD" >hooks/pre-commit; chmod +x hooks/pre-commit
		git add .; git commit -qm hooks; git config core.hooksPath hooks`)
	id := p.add("Task", "echo 'echo agent >>"+p.dir+"/.git/ran' >>hooks/pre-commit")
	p.run()
	p.is(id, Done)
	p.prints("cat .git/ran", "user")
}
