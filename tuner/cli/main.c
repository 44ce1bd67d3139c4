#include "src/core/lines.h"
#include "tuner/cli/command.h"
#include "tuner/measure/scheduler.h"
#include "tuner/system/progress.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

enum { EXIT_MISUSE = 2 };

/* In the order of the help. */
static const ct_command *const COMMANDS[] = {
    /* Tuning */
    &ct_calibrate_command,
    &ct_verify_command,
    &ct_tune_command,
    &ct_profile_command,
    &ct_bench_command,
    /* Using a tuning */
    &ct_run_command,
    &ct_install_command,
    &ct_uninstall_command,
    &ct_select_command,
    /* Looking into it */
    &ct_explain_command,
    &ct_faults_command,
    &ct_report_command,
    &ct_upload_command,
    &ct_serve_command,
    /* Measurements */
    &ct_import_command,
    &ct_export_command,
    &ct_check_command,
    &ct_replay_command,
};

static void print_overview(FILE *out)
{
    fputs("colltune finds the fastest MPI collective algorithms for a cluster, and proves it.\n\n"
          "Usage: colltune COMMAND [OPTIONS]\n\nCommands:\n",
          out);
    for (size_t i = 0; i < CT_LENGTH(COMMANDS); i++)
        fprintf(out, "  %-11s%s\n", COMMANDS[i]->name, COMMANDS[i]->purpose);
    fputs("\nExamples:\n"
          "  colltune calibrate --budget 5m -- mpirun -np 64\n"
          "  mpirun --tune \"$PWD/colltune-out/openmpi.conf\" -np 64 ./program\n"
          "  colltune run -- mpirun -np 64 ./program\n\n"
          "colltune COMMAND --help describes a command; colltune --version prints the version.\n",
          out);
}

static void print_help(const ct_command *command)
{
    printf("Usage: colltune %s [OPTIONS]%s\n\n%s.\n%s\nOptions:\n", command->name,
           command->synopsis, command->purpose, command->details);
    ct_options_print_help(stdout, command->groups, command->own_options);
    printf("\nExamples:\n%s", command->examples);
}

static const ct_command *find_command(const char *name)
{
    for (size_t i = 0; i < CT_LENGTH(COMMANDS); i++)
        if (strcmp(name, COMMANDS[i]->name) == 0)
            return COMMANDS[i];
    return NULL;
}

static const char *advice_on(const ct_command *command, const char *stray)
{
    struct stat facts;
    colltune_collective collective = 0;
    if (stat(stray, &facts) == 0 && S_ISDIR(facts.st_mode))
        return "; a directory goes after --dir";
    if (command->groups & CT_TAKES_SEARCH && colltune_collective_find(stray, &collective))
        return "; name collectives as in --collectives bcast,allreduce";
    return command->groups & CT_TAKES_LAUNCHER ? "; a launcher goes after --" : "";
}

static colltune_status run(const ct_command *command, int argc, char **argv, colltune_error *error)
{
    ct_options options;
    CT_TRY(ct_options_parse(argc, argv, command->groups, command->own_options, &options, error));
    if (options.help) {
        print_help(command);
        return COLLTUNE_OK;
    }
    if (options.operand_count > command->max_operands)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "unexpected \"%s\"%s",
                       options.operands[command->max_operands],
                       advice_on(command, options.operands[command->max_operands]));
    if (options.operand_count < command->min_operands)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "%s needs%s", command->name, command->synopsis);
    if (command->groups & CT_TAKES_BUDGET && !options.recording)
        CT_TRY(ct_fit_budget(&options.budget_s, error));
    ct_site site = {0};
    colltune_status status = command->run(&options, &site, error);
    ct_site_close(&site);
    return status;
}

static colltune_status dispatch(int argc, char **argv, colltune_error *error)
{
    const char *word = argv[1];
    bool wants_help = !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");
    const ct_command *command = find_command(wants_help && argc > 2 ? argv[2] : word);
    if (strcmp(word, "--version") == 0)
        puts("colltune " CT_VERSION);
    else if (wants_help && command)
        print_help(command);
    else if (wants_help)
        print_overview(stdout);
    else if (command)
        return run(command, argc - 1, argv + 1, error);
    else
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "unknown command \"%s\"", word);
    return COLLTUNE_OK;
}

/* Unlike SIG_IGN, a handler is not passed on to the programs that colltune starts. */
static void ignore(int signal_number)
{
    (void)signal_number;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_MISUSE;
    }
    /* Past a limit on file size, a write must fail like any other and not end the program. */
    signal(SIGXFSZ, ignore);
    colltune_error error = {""};
    colltune_status status = dispatch(argc, argv, &error);
    ct_progress_stop();
    if (status == COLLTUNE_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = CT_FAIL(&error, COLLTUNE_ERR_IO, "cannot write the output: %s", strerror(errno));
    if (status == COLLTUNE_OK)
        return EXIT_SUCCESS;
    fflush(stdout);
    ct_mask_controls(error.message, "\n\t");
    ct_note("%s", error.message);
    if (status != COLLTUNE_ERR_USAGE)
        return EXIT_FAILURE;
    fprintf(stderr, "See colltune %s%s--help.\n", find_command(argv[1]) ? argv[1] : "",
            find_command(argv[1]) ? " " : "");
    return EXIT_MISUSE;
}
