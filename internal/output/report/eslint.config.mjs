// scripts/lint-page runs ESLint with this on the scripts in page/.
import {readdirSync, readFileSync} from 'node:fs';
import {basename, dirname, join} from 'node:path';

import js from '@eslint/js';
import globals from 'globals';

// The page joins its scripts into one module. So each is linted with the others after it, which lets ESLint
// find the names that are undefined or unused across all of them.
const lineCounts = new Map();
const joined = {
  preprocess(text, file) {
    lineCounts.set(file, text.split('\n').length);
    const others = readdirSync(dirname(file)).filter((name) => name.endsWith('.js') && name !== basename(file));
    return [[text, ...others.map((name) => readFileSync(join(dirname(file), name), 'utf8'))].join('\n')];
  },
  postprocess: ([messages], file) => messages.filter((message) => message.fatal || message.line <= lineCounts.get(file)),
};

export default [{
  files: ['page/*.js'],
  processor: joined,
  languageOptions: {globals: globals.browser},
  rules: {
    ...js.configs.recommended.rules,
    'eqeqeq': 'error',
    'prefer-const': 'error',
    'no-var': 'error',
    'no-eval': 'error',
    // Text from the repo must never become markup.
    'no-restricted-properties': ['error', {property: 'innerHTML'}, {property: 'outerHTML'}, {property: 'insertAdjacentHTML'}],
  },
}];
