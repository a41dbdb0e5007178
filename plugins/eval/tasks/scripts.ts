// The shell scripts of a task: those that users wrote, and those that we write for them.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { isFile } from '../../../lib/peek.ts'

/**
 * Lays the folder `files`, beside the script, over the workspace. Whatever stands in a file's way is removed first, so
 * no link that the agent made is followed.
 */
export const LAY_FILES = `here=$(cd "$(dirname "$0")" && pwd)
lay() {
  local from to
  for from in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    to=$2/\${from##*/}
    if [ -d "$from" ] && [ ! -L "$from" ]; then
      if [ -L "$to" ] || [ ! -d "$to" ]; then rm -f "$to" && mkdir "$to" || return; fi
      lay "$from" "$to" || return
    elif [ -e "$from" ] || [ -L "$from" ]; then
      rm -rf "$to" && cp -P "$from" "$to" || return
    fi
  done
}
lay "$here/files" . || exit 1`

export function bashScript(...lines: string[]): string {
  return `${['#!/usr/bin/env bash', ...lines].join('\n')}\n`
}

/** Copies a folder of scripts, and makes them fit to run. If `entry` was saved on Windows, so were the scripts beside it. */
export function copyScripts({ from, to, entry }: { from: string; to: string; entry: string }): void {
  cpSync(from, to, { recursive: true, verbatimSymlinks: true })
  const textOf = (file: string): string => readFileSync(file, 'latin1')
  const cleaned = (text: string): string =>
    text.replace(/^\xef\xbb\xbf/, '').replaceAll(text.includes('\n') ? '\r\n' : '\r', '\n')
  const needsCleaning = cleaned(textOf(join(from, entry))) !== textOf(join(from, entry))
  for (const name of readdirSync(from).filter(name => name.endsWith('.sh') && isFile(join(from, name)))) {
    const [text, file] = [textOf(join(from, name)), join(to, name)]
    // It may be a link to a script that several tasks share.
    rmSync(file)
    writeFileSync(file, needsCleaning ? cleaned(text) : text, { encoding: 'latin1', mode: 0o755 })
  }
}

/** A script runs with bash, unless its first line names a program that is no shell. */
export function argvOf(script: string): string[] {
  const words = /^#!(.*)/.exec(readFileSync(script, 'utf8'))?.[1]?.trim().split(/\s+/) ?? []
  const [program, ...options] = words.filter((word, index) => index > 1 || !/(^|\/)env$|^-S$/.test(word))
  return [!program || ['sh', 'bash'].includes(basename(program)) ? 'bash' : program, ...options, script]
}
