import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { TstError } from '../../runtime/src/errors.js';
import { SHARED_TFJS, tensorflowHome, TFJS_NODE } from './tensorflow-install.js';
import { probeTensorflow } from './tensorflow-probe.js';

/** Also marks a folder as one that a later set-up may replace. */
const STAND_IN = 'tfjs-stand-in';

/** Node 20 has no `execve`. Loading this library replaces the process with itself, under the environment as it then is. */
const RESTART = `#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((constructor)) static void restart(int argc, char **argv) {
  for (int stream = 0; stream < 3; stream++) fcntl(stream, F_SETFD, 0);
  execv(realpath("/proc/self/exe", NULL), argv);
}
`;

async function run(command: string, args: string[], cwd: string, advice: string): Promise<void> {
  // With Node's own headers at hand, node-gyp need not download them.
  const prefix = resolve(process.execPath, '..', '..');
  const headers = existsSync(join(prefix, 'include', 'node', 'node_api.h')) ? { npm_config_nodedir: prefix } : {};
  // Under `npm run`, these would point npm at the caller's project.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(local_prefix|workspaces?|global|loglevel)$/i.test(name),
  );
  try {
    await promisify(execFile)(command, args, {
      cwd,
      env: { ...headers, ...Object.fromEntries(inherited) },
      maxBuffer: 2 ** 26,
    });
  } catch (error) {
    const { stdout = '', stderr = '', message } = error as { stdout?: string; stderr?: string; message: string };
    const tail = ((stdout + stderr).trim() || message).split('\n').slice(-15).join('\n');
    throw new TstError(`"${command} ${args.join(' ')}" failed:\n${tail}\n${advice}`, 'device');
  }
}

function checkLibrary(folder: string): void {
  const library = join('lib', process.platform === 'darwin' ? 'libtensorflow.dylib' : 'libtensorflow.so');
  const missing = [library, join('include', 'tensorflow', 'c', 'c_api.h')].find(
    (file) => !existsSync(join(folder, file)),
  );
  if (missing)
    throw new TstError(
      `${folder} has no ${missing}. Give --libtensorflow the folder that holds lib and include.`,
      'not-found',
    );
}

/** Installs tfjs-node-gpu without a TF.js of its own: kernels must be registered in the copy that the models use. */
async function installPackage(folder: string): Promise<void> {
  const { version } = createRequire(import.meta.url)('@tensorflow/tfjs/package.json') as { version: string };
  const dependencies = {
    [TFJS_NODE]: version,
    '@tensorflow/tfjs': `file:${STAND_IN}`,
    '@tensorflow/tfjs-core': `file:${STAND_IN}`,
  };
  await mkdir(join(folder, STAND_IN));
  await writeFile(join(folder, STAND_IN, 'package.json'), JSON.stringify({ name: '@tensorflow/tfjs', version }));
  await writeFile(join(folder, STAND_IN, 'index.js'), `module.exports = globalThis[Symbol.for('${SHARED_TFJS}')];\n`);
  await writeFile(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies }));
  await run(
    'npm',
    ['install', '--ignore-scripts', '--no-audit', '--no-fund'],
    folder,
    'Check that npm can reach its registry.',
  );
}

async function buildAgainst(libtensorflow: string, folder: string): Promise<void> {
  const addon = join(folder, 'node_modules', TFJS_NODE);
  const advice = 'Building needs a C++ compiler, make and Python 3.';
  await mkdir(join(addon, 'deps'));
  for (const part of ['include', 'lib']) await symlink(join(libtensorflow, part), join(addon, 'deps', part));
  await run('npm', ['run', 'build-addon-from-source'], addon, advice);
  if (existsSync(join(libtensorflow, 'lib', 'libstdc++.so.6'))) {
    await writeFile(join(folder, 'restart.c'), RESTART);
    await run('cc', ['-shared', '-fPIC', '-o', 'restart.node', 'restart.c'], folder, advice);
  }
}

/** Moves a finished set-up into place, and keeps it only if it works. */
async function activate(staged: string, home: string): Promise<void> {
  const earlier = `${staged}-earlier`;
  if (existsSync(home)) await rename(home, earlier);
  await rename(staged, home);
  const probe = await probeTensorflow();
  if (!probe.works) {
    await rename(home, staged);
    if (existsSync(earlier)) await rename(earlier, home);
    throw new TstError(`The new set-up does not work, so nothing was changed. ${probe.reason}`, 'device');
  }
  await rm(earlier, { recursive: true, force: true });
}

/** Sets the engine up from a libtensorflow folder, or else from Google's download. */
export async function setUpTensorflow(
  libtensorflow: string | undefined,
  report: (step: string) => void,
): Promise<void> {
  if (process.platform === 'win32')
    throw new TstError(`${TFJS_NODE} has no Windows build. Use WSL, or the onnx engine.`, 'device');
  if (libtensorflow !== undefined) checkLibrary(libtensorflow);
  const home = tensorflowHome();
  if (existsSync(home) && !existsSync(join(home, STAND_IN)) && readdirSync(home).length > 0) {
    throw new TstError(`${home} holds other files. Set TST_TENSORFLOW_DIR to a new or empty folder.`);
  }
  await mkdir(dirname(home), { recursive: true });
  const staged = await mkdtemp(`${home}-`);
  try {
    report(`Installing ${TFJS_NODE} in ${home}`);
    await installPackage(staged);
    if (libtensorflow === undefined) {
      report("Downloading Google's libtensorflow");
      await run(
        'npm',
        ['run', 'install'],
        join(staged, 'node_modules', TFJS_NODE),
        'Without access to Google, give --libtensorflow DIR.',
      );
    } else {
      report(`Building it against ${resolve(libtensorflow)}`);
      await buildAgainst(resolve(libtensorflow), staged);
    }
    await activate(staged, home);
  } finally {
    await rm(staged, { recursive: true, force: true });
  }
}
