@node "%~dp0..\node_modules\npm\bin\npm-cli.js" %*
