import js from '@eslint/js';

export default [js.configs.recommended, {
  files: ['db/web/*.js'],
  languageOptions: {ecmaVersion: 2021, sourceType: 'script'},
  rules: {
    // The scripts share one scope, which tsc checks as a whole.
    'no-undef': 'off',
    'no-unused-vars': ['error', {vars: 'local'}],
    'eqeqeq': 'error',
    'max-len': ['error', 120],
    'max-lines-per-function': ['error', 70],
    'no-eval': 'error',
    'no-var': 'error',
    'prefer-const': 'error',
    'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'write']
        .map(property => ({property, message: 'Names from a document must stay text.'}))],
  },
}];
