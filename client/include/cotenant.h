/* Lets a program of your own be a worker of cotenant's launcher.
 *
 *     load_model();
 *     cotenant_session* session = cotenant_join();
 *     while (cotenant_next(session)) {
 *       run_one_query();  // and wait for the device to finish it
 *     }
 *     cotenant_leave(session);
 *
 * The barrier, the window, the pacing and the latencies are cotenant's. Run without the launcher,
 * the loop lasts a moment and prints its own figures. One thread of the process that joined takes
 * all the queries.
 */
#ifndef COTENANT_H
#define COTENANT_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cotenant_session cotenant_session; /* NOLINT(modernize-use-using): this is C */

/* Null on failure; the other functions take that as a session that is over. */
cotenant_session* cotenant_join(void);

/* Ends the previous query, and waits until the next one is due. The first call waits for all the
 * other workers. Returns 1 for a query, and 0 when the run is over. */
int cotenant_next(cotenant_session* session);

/* Frees the session. */
void cotenant_leave(cotenant_session* session);

/* This worker's number within its tenant, from 0; or -1 without a session. */
int cotenant_rank(const cotenant_session* session);

/* A setting as the command line takes it, such as "procs", or a --param by its name. Null if there
 * is none. The text lasts as long as the session. */
const char* cotenant_setting(const cotenant_session* session, const char* name);

/* With --replay: the current query's cell in a column of the trace, whatever the letter case of its
 * name. Null if there is no such column. The text lasts until the next query. Only the thread
 * that takes the queries may call it. */
const char* cotenant_field(const cotenant_session* session, const char* name);

/* Why this thread's last call failed; empty if none has. */
const char* cotenant_error(void);

#ifdef __cplusplus
}
#endif

#endif /* COTENANT_H */
