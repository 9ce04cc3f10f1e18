"""The best-known names of the C library, from ISO C and POSIX. Its headers are not part of a project."""

C_LIBRARY = frozenset(
    """
    abort abs accept access acos alarm asin assert atan atan2 atexit atof atoi atol basename bind bsearch calloc cbrt
    ceil chdir chmod chown clock close connect cos cosh creat ctime dirname div dup erf errno exit exp fabs fclose feof
    ferror fflush fgetc fgets floor fmax fmin fmod fopen fork fprintf fputc fputs fread free frexp fscanf fseek fstat
    fsync ftell fwrite gamma getc getchar getcwd getenv getline getpid gets gmtime hypot index ioctl isalnum isalpha
    isdigit isinf islower isnan isspace isupper kill labs ldexp link listen localtime log log10 log2 longjmp lseek main
    malloc memchr memcmp memcpy memmove memset mkdir mktime mmap modf nan nice open pause perror pipe poll pow printf
    putc putchar puts qsort rand random read realloc recv remainder remove rename rewind rint rmdir round scanf select
    send setenv setjmp shutdown signal sin sinh sleep snprintf socket sprintf sqrt srand sscanf stat stderr stdin stdout
    strcat strchr strcmp strcpy strdup strerror strftime strlen strncmp strncpy strstr strtod strtok strtol symlink sync
    system tan tanh time times tolower toupper trunc truncate unlink wait write NULL EOF FILE size_t
    """.split()
)
