#ifndef TESTS_INSTALL_CLIENT_GRID_H_
#define TESTS_INSTALL_CLIENT_GRID_H_

#ifdef __cplusplus
extern "C" {
#endif

/* Finds the shortest paths across a grid, and returns whether all are right. */
int SolveGrid(void);

#ifdef __cplusplus
}
#endif

#endif /* TESTS_INSTALL_CLIENT_GRID_H_ */
