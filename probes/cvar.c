#include "probes/cvar.h"

#include "probes/report.h"
#include "src/core/memory.h"

#include <string.h>

bool ct_cvar_describe(int index, char name[CT_CVAR_NAME_SIZE], MPI_T_enum *values)
{
    int name_size = CT_CVAR_NAME_SIZE;
    int description_size = 0;
    int verbosity = 0;
    int binding = 0;
    int scope = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_T_enum unwanted = MPI_T_ENUM_NULL;
    return MPI_T_cvar_get_info(index, name, &name_size, &verbosity, &type,
                               values ? values : &unwanted, NULL, &description_size, &binding,
                               &scope) == MPI_SUCCESS;
}

bool ct_cvar_exists(const char *name)
{
    int index = 0;
    return MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS;
}

MPI_T_enum ct_cvar_values(const char *name)
{
    int index = 0;
    char found[CT_CVAR_NAME_SIZE];
    MPI_T_enum values = MPI_T_ENUM_NULL;
    if (MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS)
        ct_cvar_describe(index, found, &values);
    return values;
}

static MPI_T_cvar_handle open_variable(const char *name, int *length)
{
    int index = 0;
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    if (MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS ||
        MPI_T_cvar_handle_alloc(index, NULL, &handle, length) != MPI_SUCCESS)
        ct_give_up("this MPI has no control variable %s", name);
    return handle;
}

static void *read_variable(const char *name)
{
    int length = 0;
    MPI_T_cvar_handle handle = open_variable(name, &length);
    void *value = ct_allocate((size_t)length + 1, sizeof(int));
    if (MPI_T_cvar_read(handle, value) != MPI_SUCCESS)
        ct_give_up("this MPI refuses to read %s", name);
    MPI_T_cvar_handle_free(&handle);
    return value;
}

int ct_cvar_read_int(const char *name)
{
    int *stored = read_variable(name);
    int value = *stored;
    free(stored);
    return value;
}

char *ct_cvar_read_text(const char *name)
{
    return read_variable(name);
}

static bool write_variable(const char *name, int value)
{
    int length = 0;
    MPI_T_cvar_handle handle = open_variable(name, &length);
    bool written = MPI_T_cvar_write(handle, &value) == MPI_SUCCESS;
    MPI_T_cvar_handle_free(&handle);
    return written;
}

void ct_cvar_write(const char *name, int value)
{
    if (!write_variable(name, value))
        ct_give_up("this MPI refuses to set %s to %d", name, value);
}

bool ct_cvar_is_writable(const char *name)
{
    return ct_cvar_exists(name) && write_variable(name, ct_cvar_read_int(name));
}

char *ct_cvar_description(const char *name)
{
    int index = 0;
    int size = 1 << 14;
    char *text = ct_allocate((size_t)size, 1);
    if (MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS)
        MPI_T_cvar_get_info(index, NULL, &(int){0}, &(int){0}, &(MPI_Datatype){0}, &(MPI_T_enum){0},
                            text, &size, &(int){0}, &(int){0});
    return text;
}

void ct_steering_add(ct_steering *steering, const char *name, int value)
{
    ct_cvar_setting *setting = &steering->settings[steering->setting_count++];
    snprintf(setting->name, sizeof setting->name, "%s", name);
    setting->value = value;
}

void ct_control_engage(const ct_steering *steering)
{
    static ct_steering engaged;
    static int replaced[CT_MOST_SETTINGS];
    if (memcmp(engaged.settings, steering->settings, sizeof engaged.settings) == 0)
        return;
    for (int i = 0; i < engaged.setting_count; i++)
        ct_cvar_write(engaged.settings[i].name, replaced[i]);
    engaged = *steering;
    for (int i = 0; i < engaged.setting_count; i++) {
        replaced[i] = ct_cvar_read_int(engaged.settings[i].name);
        ct_cvar_write(engaged.settings[i].name, engaged.settings[i].value);
    }
}
